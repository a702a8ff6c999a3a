import { generateText, stepCountIs } from 'ai';
import { withSkills } from '../../../adapters/ai-sdk/index.js';
import { standInTools } from '../../../core/checks/stand-in-tools.js';
import { type AgentOptions, agent } from '../../../core/index.js';
import { batches } from '../../../protocol/batches.js';
import type { ChatModel } from '../../chat/model.js';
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
  async function ask(outcome: Outcome): Promise<Outcome> {
    const conversation = built.conversation({ onEvent() {} });
    const call = {
      model,
      prompt: outcome.query,
      stopWhen: [stepCountIs(MAX_STEPS), () => conversation.loaded.length > 0],
      abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    };
    await generateText(await withSkills(conversation, call)).catch((error) => {
      throw explain(error);
    });
    onAnswer();
    return { ...outcome, loaded: conversation.loaded[0]?.name };
  }
  const answered: Outcome[] = [];
  for (const batch of batches(outcomes, AT_ONCE)) answered.push(...(await Promise.all(batch.map(ask))));
  return answered;
}
