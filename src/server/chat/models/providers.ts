import type { LanguageModel } from 'ai';
import { SkillcueError } from '../../../core/errors.js';
import type { ProviderName } from '../../../protocol/chat.js';
import { KEY_PATTERN } from '../../../protocol/roles.js';
import { readSetting, type Settings } from '../../usage/settings.js';

/** The variables are those of each provider's own SDK. */
export const PROVIDERS = {
  openai: {
    keyEnv: 'OPENAI_API_KEY',
    urlEnv: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com/v1',
    title: 'OpenAI',
    model: 'gpt-5.4-mini',
  },
  anthropic: {
    keyEnv: 'ANTHROPIC_API_KEY',
    urlEnv: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com/v1',
    title: 'Anthropic',
    model: 'claude-haiku-4-5',
  },
} as const;

export const URL_RULE =
  'must be an http or https URL with no user or password, such as http://localhost:11434/v1';

export interface ProviderAccess {
  readonly baseURL: string;
  readonly apiKey?: string;
}

export type ProviderModel = Exclude<LanguageModel, string | { specificationVersion: 'v2' }>;

/** Imports the provider's package only now, so that a process with no chat never loads it. */
export async function createModel(
  provider: ProviderName,
  id: string,
  { baseURL, apiKey }: ProviderAccess,
): Promise<ProviderModel> {
  const access = { baseURL, apiKey };
  if (provider === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(access)(id);
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(access)(id);
  return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: provider, ...access })(
    id,
  );
}

export function readModelKey(env: Settings, variable: string): string | undefined {
  const key = readSetting(env, variable);
  if (key === undefined || KEY_PATTERN.test(key)) return key;
  throw new SkillcueError('invalid_model_key', `${variable} must be ASCII text without spaces.`);
}

/** The URL as it may be shown, or `undefined` if it breaks `URL_RULE`. */
export function showableUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isUsable = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  return isUsable ? url.origin + url.pathname : undefined;
}
