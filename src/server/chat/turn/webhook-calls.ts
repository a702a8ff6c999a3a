import { isDeepStrictEqual } from 'node:util';
import { countCodePoints } from '../../../core/skills/skill-limits.js';
import type { CompiledTool } from '../../../core/tools/compile-tool.js';
import { failed, NOT_STARTED, rejected } from '../../../core/tools/results.js';
import { runTool } from '../../../core/tools/run-tool.js';
import type { ToolCall } from '../../../core/tools/tool.js';
import { CHAT_LIMITS } from '../../../protocol/chat.js';
import { outcomeOf, type StoredCall } from '../conversations/turn-record.js';
import type { Recorder } from './recorder.js';

interface Surroundings {
  readonly recorder: Recorder;
  /** The calls of the turns that this one replaced. */
  readonly inherited: readonly StoredCall[];
  /** The calling server's. */
  readonly context: Record<string, unknown>;
  /** False if the turn could not be stored. */
  save(): Promise<boolean>;
  onFailure(tool: string, cause: string): void;
}

/** One turn's calls to webhooks. Each is on record before it leaves, so no crash can hide that it ran. */
export class WebhookCalls {
  readonly #running = new Set<Promise<unknown>>();
  #count = 0;
  #isClosed = false;

  constructor(private readonly turn: Surroundings) {}

  call(webhook: CompiledTool, args: Record<string, unknown>, call: ToolCall): Promise<string> {
    const running = this.#call(webhook, args, call);
    this.#running.add(running);
    return running;
  }

  /** For a tool that the agent names and that cannot be called. */
  refuse(tool: string, cause: string, { callId }: ToolCall): string {
    this.#fail(tool, callId, cause);
    return failed(
      `Tool '${tool}' is not available, so nothing was done. Tell the user, and offer another way.`,
    );
  }

  /** Starts no more calls, and resolves once those under way have ended. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#running);
  }

  async #call(webhook: CompiledTool, args: Record<string, unknown>, call: ToolCall): Promise<string> {
    const { recorder, inherited, context, save } = this.turn;
    const { name } = webhook.spec;
    const earlier = inherited.find(({ tool, input }) => tool === name && isDeepStrictEqual(input, args));
    if (earlier) {
      recorder.annotate(call.callId, { repeated: true });
      return outcomeOf(earlier);
    }
    if (++this.#count > CHAT_LIMITS.webhookCallsPerTurn) {
      return rejected(`Tool '${name}' did not run: this turn has made too many calls. Answer the user now.`);
    }
    const record = recorder.openCall(call.callId);
    if (!record || this.#isClosed) return NOT_STARTED;
    record.sent = true;
    if (!(await save()) || call.signal.aborted) {
      delete record.sent;
      return NOT_STARTED;
    }

    const result = await runTool(
      webhook,
      args,
      { ...call, context },
      {
        onError: ({ code, message }) => {
          if (code === 'circuit_open') delete record.sent;
          this.#fail(name, call.callId, message);
        },
        onReassurance() {},
        onLateResult() {},
      },
    );
    record.output = shorten(result);
    await save();
    return record.output;
  }

  #fail(tool: string, callId: string, cause: string): void {
    this.turn.recorder.annotate(callId, { error: cause });
    this.turn.onFailure(tool, cause);
  }
}

function shorten(result: string): string {
  const limit = CHAT_LIMITS.toolResultLength;
  if (countCodePoints(result) <= limit) return result;
  const kept = [...result.slice(0, 2 * limit)].slice(0, limit).join('');
  return `${kept}\n[The result was cut after ${limit} characters.]`;
}
