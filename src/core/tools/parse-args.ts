import { isRecord, parseJson } from '../values.js';

const MAX_ARGS_LENGTH = 1024 * 1024;
const MAX_ARGS_DEPTH = 64;

export type ParsedArgs = { readonly args: Record<string, unknown> } | { readonly problem: string };

/** Reads a call's arguments, given as an object or as the JSON text that the model wrote. */
export function parseArgs(input: unknown): ParsedArgs {
  // Models often send nothing at all for a tool that takes no arguments.
  if (input === undefined || (typeof input === 'string' && input.trim() === '')) return { args: {} };
  if (typeof input === 'string' && input.length > MAX_ARGS_LENGTH) {
    return { problem: `are longer than ${MAX_ARGS_LENGTH} characters` };
  }
  const args = typeof input === 'string' ? parseJson(input) : input;
  if (args === undefined) return { problem: 'were not valid JSON' };
  if (!isRecord(args)) return { problem: 'were not a JSON object' };
  if (isDeeperThan(args, MAX_ARGS_DEPTH)) return { problem: `are nested more than ${MAX_ARGS_DEPTH} deep` };
  return { args };
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(child, depth - 1));
}
