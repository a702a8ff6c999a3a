import type { Step } from '../../../core/conversation/step.js';
import { parseArgs } from '../../../core/tools/parse-args.js';
import type { JsonSchema } from '../../../core/tools/schema-types.js';
import { isRecord, isStringList } from '../../../core/values.js';

/** The two transports of the OpenAI plugin's Responses model, which marks every tool strict by default. */
const STRICT_MODELS = ['openai.responses.LLM', 'openai.ws.LLM'];

/**
 * OpenAI refuses a strict tool unless its objects are closed and all their properties required. So an optional
 * argument is declared as one that may be null, and such a null is taken out of the call again.
 */
export function fitStrictModel(step: Step, model: { label(): string } | undefined): Step {
  if (!model || !STRICT_MODELS.includes(model.label())) return step;
  return {
    ...step,
    tools: step.tools.map((spec) => ({ ...spec, parameters: toStrict(spec.parameters) as JsonSchema })),
    call(name, args, options) {
      const parsed = parseArgs(args);
      const schema = step.tools.find((spec) => spec.name === name)?.parameters;
      return step.call(name, 'args' in parsed ? withoutStandIns(parsed.args, schema) : args, options);
    },
  };
}

function isOptional({ required }: JsonSchema, name: string): boolean {
  return !(isStringList(required) && required.includes(name));
}

function toStrict(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  if (Array.isArray(schema.anyOf)) return { ...schema, anyOf: schema.anyOf.map(toStrict) };
  if (schema.items) return { ...schema, items: toStrict(schema.items) };
  // Closing an object that names no properties would leave the model nothing to put in it.
  if (!isRecord(schema.properties)) return schema;

  const properties = Object.entries(schema.properties).map(([name, field]) => [
    name,
    isOptional(schema, name) ? { anyOf: [toStrict(field), { type: 'null' }] } : toStrict(field),
  ]);
  const required = Object.keys(schema.properties);
  return { ...schema, properties: Object.fromEntries(properties), required, additionalProperties: false };
}

function withoutStandIns(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value;
  if (Array.isArray(schema.anyOf))
    return schema.anyOf.reduce((kept, one) => withoutStandIns(kept, one), value);
  if (Array.isArray(value)) return value.map((item) => withoutStandIns(item, schema.items));
  const { properties } = schema;
  if (!isRecord(value) || !isRecord(properties)) return value;

  return Object.fromEntries(
    Object.entries(value)
      .filter(
        ([name, field]) => !(field === null && Object.hasOwn(properties, name) && isOptional(schema, name)),
      )
      .map(([name, field]) => [name, withoutStandIns(field, properties[name])]),
  );
}
