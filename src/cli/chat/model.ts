import { APICallError, type LanguageModel, RetryError } from 'ai';
import { SkillcueError } from '../../core/errors.js';
import { KEY_PATTERN } from '../../protocol/roles.js';
import { usageError } from '../terminal/failure.js';
import { excerpt } from '../terminal/format.js';

export interface ModelOptions {
  model?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
}

export interface ChatModel {
  readonly model: LanguageModel;
  /** Which model, and where the messages go. */
  readonly title: string;
  /** A provider's error as one line, without the key. */
  explain(error: unknown): SkillcueError;
}

/** `urlEnv` is how each provider's own SDK is told to send its key elsewhere. */
const PROVIDERS = {
  openai: { keyEnv: 'OPENAI_API_KEY', urlEnv: 'OPENAI_BASE_URL', title: 'OpenAI', model: 'gpt-5.4-mini' },
  anthropic: {
    keyEnv: 'ANTHROPIC_API_KEY',
    urlEnv: 'ANTHROPIC_BASE_URL',
    title: 'Anthropic',
    model: 'claude-haiku-4-5',
  },
} as const;

const DETAIL_LENGTH = 300;

export async function chooseModel({ model, baseUrl, apiKeyEnv }: ModelOptions): Promise<ChatModel> {
  if (!model && (baseUrl || apiKeyEnv))
    throw usageError(`${baseUrl ? '--base-url' : '--api-key-env'} needs --model too.`);
  if (model && baseUrl) {
    const place = checkUrl(baseUrl, '--base-url');
    const apiKey = apiKeyEnv && readKey(apiKeyEnv, 'The variable that --api-key-env names is not set.');
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const provider = createOpenAICompatible({ name: 'compatible', baseURL: baseUrl, apiKey });
    return describe(provider(model), { id: model, place, apiKey, keyEnv: apiKeyEnv });
  }

  const isAnthropic = model
    ? model.startsWith('claude')
    : !process.env.OPENAI_API_KEY && process.env.ANTHROPIC_API_KEY;
  const provider = PROVIDERS[isAnthropic ? 'anthropic' : 'openai'];
  const [id, keyEnv] = [model ?? provider.model, apiKeyEnv ?? provider.keyEnv];
  const wanted = apiKeyEnv
    ? 'the variable that --api-key-env names'
    : model
      ? keyEnv
      : 'OPENAI_API_KEY or ANTHROPIC_API_KEY';
  const apiKey = readKey(
    keyEnv,
    `Set ${wanted}, or give --base-url and --model for a server such as Ollama.`,
  );
  const url = process.env[provider.urlEnv];
  const place = url === undefined ? provider.title : checkUrl(url, provider.urlEnv);
  const create = isAnthropic
    ? (await import('@ai-sdk/anthropic')).createAnthropic
    : (await import('@ai-sdk/openai')).createOpenAI;
  return describe(create({ apiKey })(id), { id, place, apiKey, keyEnv });
}

function readKey(variable: string, ifMissing: string): string {
  const key = process.env[variable]?.trim();
  if (!key) throw new SkillcueError('missing_model_key', ifMissing);
  if (!KEY_PATTERN.test(key))
    throw new SkillcueError('invalid_model_key', `${variable} must be ASCII text without spaces.`);
  return key;
}

/** Gives the URL as it may be shown. */
function checkUrl(text: string, source: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return url.origin + url.pathname;
  throw usageError(
    `${source} must be an http or https URL with no user or password, such as http://localhost:11434/v1.`,
  );
}

function describe(
  model: LanguageModel,
  { id, place, apiKey, keyEnv }: { id: string; place: string; apiKey?: string; keyEnv?: string },
): ChatModel {
  const title = `${id} at ${place}`;
  const advice = (status: number): string => {
    if (status === 404) return " Check --model, and that a custom URL ends in the API's path, such as /v1.";
    if (status !== 401 && status !== 403) return '';
    return keyEnv ? ` Check ${keyEnv}.` : ' No key was sent; name its variable with --api-key-env.';
  };
  return {
    model,
    title,
    explain(thrown) {
      if (SkillcueError.isInstance(thrown)) return thrown;
      const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
      const message = String(Object(error).message ?? JSON.stringify(error));
      const detail = excerpt(apiKey ? message.replaceAll(apiKey, '[key]') : message, DETAIL_LENGTH).replace(
        /\.?$/,
        '.',
      );
      if (!APICallError.isInstance(error))
        return new SkillcueError('model_failed', `${title} failed: ${detail}`);
      const status = error.statusCode;
      if (status === undefined)
        return new SkillcueError('model_unreachable', `No answer from ${title}: ${detail}`);
      return new SkillcueError(
        'model_failed',
        `${title} answered HTTP ${status}: ${detail}${advice(status)}`,
      );
    },
  };
}
