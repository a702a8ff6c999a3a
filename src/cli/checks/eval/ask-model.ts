import { generateText, stepCountIs } from 'ai';
import { withSkills } from '../../../adapters/ai-sdk/index.js';
import { standInTools } from '../../../core/checks/stand-in-tools.js';
import { type AgentOptions, agent, SkillcueError } from '../../../core/index.js';
import type { ChatModel } from '../../chat/model.js';
import { excerpt } from '../../terminal/format.js';
import type { Outcome } from './outcomes.js';

/** Room to search twice before a load. */
const MAX_STEPS = 3;
const AT_ONCE = 4;
const REQUEST_TIMEOUT_MS = 120_000;

/**
 * Puts each request to the model in a new conversation, up to its first load. Preloading is off, so the
 * choice is the model's. A failure ends the run: counted as a miss, it would bend the figures.
 */
export async function askModel(
  { model, explain }: ChatModel,
  options: AgentOptions,
  outcomes: readonly Outcome[],
  onAnswer: () => void,
): Promise<Outcome[]> {
  const built = agent({ ...options, skillTools: standInTools(options.skills ?? []) });
  const failed = new AbortController();

  async function ask(outcome: Outcome): Promise<Outcome> {
    const conversation = built.conversation({ onEvent() {} });
    const call = {
      model,
      prompt: outcome.query,
      stopWhen: [stepCountIs(MAX_STEPS), () => conversation.loaded.length > 0],
      abortSignal: failed.signal,
      timeout: REQUEST_TIMEOUT_MS,
    };
    const { steps } = await generateText(await withSkills(conversation, call)).catch((error) => {
      const { code, message } = explain(error);
      failed.abort(
        new SkillcueError(code, `${message} The run stopped at "${excerpt(outcome.query, 100)}".`),
      );
      throw failed.signal.reason;
    });
    onAnswer();
    const total = (count: 'inputTokens' | 'outputTokens') =>
      steps.reduce((sum, { usage }) => sum + (usage[count] ?? 0), 0);
    const spent = {
      calls: steps.length,
      input_tokens: total('inputTokens'),
      output_tokens: total('outputTokens'),
    };
    return { ...outcome, loaded: conversation.loaded[0]?.name, spent };
  }

  const answered: Outcome[] = [];
  // The lanes share one iterator, so a slow answer holds up no other request.
  const waiting = outcomes.entries();
  async function lane(): Promise<void> {
    for (const [at, outcome] of waiting) answered[at] = await ask(outcome);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return answered;
}
