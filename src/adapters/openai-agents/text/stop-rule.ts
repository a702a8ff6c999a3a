import type { ToolToFinalOutputFunction, ToolUseBehavior } from '@openai/agents';
import { RESERVED_TOOL_NAMES } from '../../../core/names.js';
import { isRecord, parseJson } from '../../../core/values.js';
import { isRegistered } from './registered-tools.js';

type ToolResult = Parameters<ToolToFinalOutputFunction>[1][number];

const CALL_CONTROL = ['transfer_call', 'end_call'];

/** A load, a search, a handoff or a refusal: the model has yet to act on it, and it is not for the user to read. */
function isPreparation(result: ToolResult): boolean {
  if (result.type !== 'function_output' || !isRegistered(result.tool)) return false;
  const { name } = result.tool;
  const value = parseJson(String(result.output));
  const isRefusal = isRecord(value) && 'error' in value && value.status === 'rejected';
  return isRefusal || (RESERVED_TOOL_NAMES.includes(name) && !CALL_CONTROL.includes(name));
}

/** Keeps an agent that stops at a tool's result from giving a playbook or a refusal as its answer. */
export function stopOnlyAtAnswers(
  behavior: ToolUseBehavior,
  registered: readonly { name: string }[],
): ToolUseBehavior {
  if (behavior === 'run_llm_again') return behavior;
  const stopAt = typeof behavior === 'object' ? behavior.stopAtToolNames : undefined;
  if (stopAt && !registered.some(({ name }) => stopAt.includes(name))) return behavior;

  return (context, results) => {
    const answers = results.filter((result) => !isPreparation(result));
    if (typeof behavior === 'function' && answers.length > 0) return behavior(context, answers);
    const final = answers.find(({ tool }) => stopAt?.includes(tool.name) ?? true);
    if (final?.type !== 'function_output') return { isFinalOutput: false, isInterrupted: undefined };
    const { output } = final;
    const finalOutput = typeof output === 'string' ? output : JSON.stringify(output);
    return { isFinalOutput: true, isInterrupted: undefined, finalOutput };
  };
}
