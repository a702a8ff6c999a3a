import { SkillcueError } from '../core/errors.js';
import { KEY_PATTERN } from '../protocol/roles.js';

export interface ClientOptions {
  /** The registry, such as `http://127.0.0.1:4700`. It may have a path prefix. */
  url: string;
  apiKey: string;
  /** Where live agents keep their last snapshot, so that a worker can start during an outage. */
  cacheDir?: string;
  /** For each request. Default: 30,000. */
  timeoutMs?: number;
  /**
   * Hears of a live agent's trouble: an outage (once, as it starts), a skill that this worker cannot build,
   * a cache that it cannot use, a deleted agent, a revoked key. Default: a process warning.
   */
  onError?(error: SkillcueError): void;
}

const MAX_TIMEOUT_MS = 3_600_000;

export function checkOptions(options: ClientOptions): { url: string; apiKey: string; timeoutMs: number } {
  const { timeoutMs = 30_000 } = options;
  const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw invalid("url must be the registry's address, starting with http:// or https://.");
  }
  // A key read from a file usually ends in a line break.
  const apiKey = typeof options.apiKey === 'string' ? options.apiKey.trim() : '';
  if (!KEY_PATTERN.test(apiKey)) throw invalid('apiKey must be a registry key: ASCII text without spaces.');
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > MAX_TIMEOUT_MS) {
    throw invalid(`timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}.`);
  }
  return { url: url.origin + url.pathname.replace(/\/+$/, ''), apiKey, timeoutMs };
}

function invalid(message: string): SkillcueError {
  return new SkillcueError('invalid_option', message);
}
