import { SkillcueError } from '../../core/errors.js';
import type { ToolSpec } from '../../core/tools/tool.js';
import { isRecord, remembered } from '../../core/values.js';
import type { Model, ModelRequest } from './sdk-types.js';

type FunctionTool = Extract<NonNullable<ModelRequest['tools']>[number], { type: 'function' }>;

const CHAT_COMPLETIONS_MAX_TOOLS = 128;
const GEMINI_MAX_TOOLS = 512;

/** Models whose thinking blocks are bound to all that came before them. Gateways write the version with a dot. */
const PRESERVES_THINKING = /claude-(?:fable-5[-.][12]|(?:opus|sonnet)-5[-.]5)(?!\d)/;

function isGemini({ modelId }: Model): boolean {
  return modelId.includes('gemini');
}

export function maxToolsOf(model: Model): number | undefined {
  if (isGemini(model)) return GEMINI_MAX_TOOLS;
  return model.provider.endsWith('.chat') ? CHAT_COMPLETIONS_MAX_TOOLS : undefined;
}

const jsonOf = remembered((schema: ToolSpec['parameters']) => JSON.stringify(schema));

export function declareTool({ name, description, parameters }: ToolSpec, model: Model): FunctionTool {
  if (isGemini(model) && !/^[A-Za-z_]/.test(name)) {
    throw new SkillcueError(
      'invalid_tool',
      `Gemini refuses the tool name '${name}'. Start it with a letter or '_'.`,
    );
  }
  return {
    type: 'function',
    name,
    description,
    // A copy, since the step's is frozen and a provider may adjust it in place.
    inputSchema: JSON.parse(jsonOf(parameters)),
    // OpenAI's Responses API is strict unless told otherwise, which makes every optional argument required.
    ...(model.provider.endsWith('.responses') && { strict: false }),
  };
}

/** A load can change the prefix, which these models answer with HTTP 400 unless told to drop the old thinking. */
export function withThinkingRecovery(request: ModelRequest, { modelId }: Model): ModelRequest {
  if (!PRESERVES_THINKING.test(modelId)) return request;
  const anthropic = request.providerOptions?.anthropic;
  const chosen = isRecord(anthropic?.thinking) ? anthropic.thinking : impliedThinking(request);
  if (chosen.blockBinding !== undefined) return request;
  // Sonnet turns 'disabled' into 'between_tools', which takes no binding.
  if (chosen.type === 'between_tools' || (chosen.type === 'disabled' && modelId.includes('sonnet')))
    return request;

  // The provider would turn 'enabled' into 'adaptive' and remove 'disabled', losing the binding each time.
  const mode = chosen.type === 'enabled' ? { type: 'adaptive' } : chosen.type === 'disabled' ? {} : chosen;
  const thinking = { ...mode, blockBinding: { prefixMismatchBehavior: 'drop_block' } };
  return {
    ...request,
    providerOptions: { ...request.providerOptions, anthropic: { ...anthropic, thinking } },
  };
}

/** What `ai` 7's `reasoning` option stands for. The provider applies it only while `thinking` is unset. */
function impliedThinking({ reasoning, providerOptions }: ModelRequest): Record<string, string> {
  if (!reasoning || reasoning === 'provider-default' || providerOptions?.anthropic?.effort) return {};
  return reasoning === 'none' ? { type: 'disabled' } : { type: 'adaptive', display: 'summarized' };
}
