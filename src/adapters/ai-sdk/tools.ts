import { dynamicTool, jsonSchema, type ToolCallRepairFunction, type ToolSet } from 'ai';
import { SkillcueError } from '../../core/errors.js';
import { parseArgs } from '../../core/tools/parse-args.js';
import { isRecord } from '../../core/values.js';
import type { SdkCall } from './sdk-call.js';

/** The step checks the arguments. The real schemas are declared in the model, step by step. */
const anyObject = jsonSchema(
  { type: 'object' },
  {
    validate: (value) =>
      isRecord(value) ? { success: true, value } : { success: false, error: new TypeError() },
  },
);

export function registerTools(call: SdkCall, ownTools: ToolSet = {}): ToolSet {
  // No prototype, so that the SDK does not find a tool named 'constructor'.
  const tools: ToolSet = Object.assign(Object.create(null), ownTools);
  for (const name of call.toolNames) {
    if (name in tools) {
      const message = `Tool '${name}' is in both the options' tools and the agent. Rename one.`;
      throw new SkillcueError('tool_collision', message);
    }
    tools[name] = dynamicTool({
      inputSchema: anyObject,
      execute: (args, how) => call.answer(name, args, how),
    });
  }
  return tools;
}

/** The SDK answers an unknown tool or bad JSON with its error's message. This puts the step's answer there. */
export function explainMistakes(
  call: SdkCall,
  ownRepair: ToolCallRepairFunction<ToolSet> | undefined,
): ToolCallRepairFunction<ToolSet> {
  return async (mistake) => {
    const repaired = await ownRepair?.(mistake);
    if (repaired) return repaired;

    const { toolCall, tools, messages, error } = mistake;
    const { toolName, toolCallId, input } = toolCall;
    // Only a call that the step is sure to refuse goes to it: this path skips the SDK's approvals.
    const isRefused = call.toolNames.has(toolName)
      ? 'problem' in parseArgs(input)
      : !Object.hasOwn(tools, toolName);
    if (isRefused) {
      const message = await call.answer(toolName, input, { toolCallId, messages });
      // `ai` 6 reads the one and `ai` 7 the other.
      Object.assign(error, { message, toString: () => message });
    }
    return null;
  };
}
