import type { Conversation } from '../../src/core/index.js';

/** What the scripted model does with one request. `args` as a string is sent as written, valid JSON or not. */
export type Reply = { calls: { name: string; args?: object | string; id: string }[] } | { text: string };

/** One request, as the model got it. */
export interface ModelRequest {
  instructions: string;
  tools: { name: string; description: string; parameters: unknown }[];
  /** Every text outside the instructions, in order: messages, notes and tool results. */
  texts: string[];
  /** The latest result for each call id. */
  results: Record<string, string>;
}

/** One user's conversation, carried by an adapter. */
export interface Line {
  /** Sends a user message, plays the replies in order, and resolves to the requests that they answered. */
  turn(userText: string, replies: Reply[]): Promise<ModelRequest[]>;
  /** Drops everything said so far from the model's context, as trimming or truncation would. */
  forget(): Promise<void> | void;
  close?(): Promise<void> | void;
}

export type Driver = (conversation: Conversation) => Promise<Line> | Line;
