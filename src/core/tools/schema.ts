import { type Schema, Validator } from '@cfworker/json-schema';
import { SkillcueError } from '../errors.js';
import { deepFreeze, isRecord, isStringList } from '../values.js';
import type { JsonSchema, SchemaIssue, StandardSchema } from './schema-types.js';

type CheckedArgs = { readonly args: Record<string, unknown> } | { readonly issues: string[] };

export interface CompiledSchema {
  readonly json: JsonSchema;
  check(args: Record<string, unknown>): CheckedArgs | Promise<CheckedArgs>;
}

/** OpenAI and Anthropic refuse a request whose tool schema has one of these at its root. */
const REFUSED_AT_ROOT = ['anyOf', 'oneOf', 'allOf', 'not', 'enum'];
const JSON_TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];

export function compileSchema(toolName: string, parameters: unknown = { type: 'object' }): CompiledSchema {
  try {
    return isStandardSchema(parameters) ? fromStandardSchema(parameters) : fromJsonSchema(parameters);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new SkillcueError(
      'invalid_schema',
      `The parameters of tool '${toolName}' are unusable: ${reason}`,
      {
        cause,
      },
    );
  }
}

function isStandardSchema(value: unknown): value is StandardSchema {
  // Some libraries' schemas are functions.
  return '~standard' in Object(value);
}

function fromStandardSchema({ '~standard': standard }: StandardSchema): CompiledSchema {
  if (!standard.jsonSchema) {
    throw new Error('this schema cannot yield JSON Schema. Use zod 4.2 or later, or pass JSON Schema.');
  }
  return {
    json: declare(standard.jsonSchema.input({ target: 'draft-07' })),
    async check(args) {
      const outcome = await standard.validate(args);
      if (outcome.issues) return { issues: outcome.issues.map(describeIssue) };
      return { args: outcome.value as Record<string, unknown> };
    },
  };
}

function describeIssue({ path = [], message }: SchemaIssue): string {
  const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
  return field ? `${field}: ${message}` : message;
}

function fromJsonSchema(schema: unknown): CompiledSchema {
  const json = declare(schema);
  // The validator annotates its schema, so it gets a copy.
  const validator = new Validator(structuredClone(json) as Schema, '2020-12', false);
  return {
    json,
    check(args) {
      const { valid, errors } = validator.validate(args);
      if (valid) return { args };
      const causes = errors.filter(
        ({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword),
      );
      const issues = (causes.length > 0 ? causes : errors).map(({ instanceLocation, error }) =>
        describeIssue({ path: instanceLocation.split('/').slice(1), message: error }),
      );
      return { issues };
    },
  };
}

/** The schema as the model gets it: a frozen copy that every provider accepts. */
function declare(schema: unknown): JsonSchema {
  if (!isRecord(schema) || schema.type !== 'object') throw new Error("the root needs type: 'object'.");
  const refused = REFUSED_AT_ROOT.find((keyword) => keyword in schema);
  if (refused) throw new Error(`providers refuse '${refused}' at the root. Move it into a property.`);

  const { $schema: _dialect, ...copy } = JSON.parse(JSON.stringify(schema)) as Record<string, unknown>;
  copy.properties ??= {};
  checkObject(copy, '');
  return deepFreeze(copy);
}

function checkObject({ properties, required = [] }: JsonSchema, path: string): void {
  if (!isRecord(properties)) throw new Error(`${path}properties must be an object.`);
  if (!isStringList(required)) throw new Error(`${path}required must be a list of names.`);
  const undeclared = required.find((name) => !Object.hasOwn(properties, name));
  if (undeclared !== undefined) throw new Error(`'${path}${undeclared}' is required but not in properties.`);
  for (const [name, field] of Object.entries(properties)) checkField(field, `${path}${name}`);
}

function checkField(field: unknown, path: string): void {
  if (typeof field === 'boolean') return;
  if (!isRecord(field)) throw new Error(`'${path}' must be a schema, such as { type: 'string' }.`);
  const unknownType = [field.type ?? []].flat().find((type) => !JSON_TYPES.includes(type));
  if (unknownType !== undefined) throw new Error(`'${path}' has the unknown type '${String(unknownType)}'.`);
  if (typeof field.pattern === 'string') new RegExp(field.pattern, 'u');
  if (field.properties !== undefined) checkObject(field, `${path}.`);
  if (isRecord(field.items)) checkField(field.items, `${path}[]`);
}
