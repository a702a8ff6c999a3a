import { dereference, type Schema, Validator } from '@cfworker/json-schema';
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
  const schemaCopy = structuredClone(json) as Schema;
  checkUsable(schemaCopy);
  const validator = new Validator(schemaCopy, '2020-12', false);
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

/** What the validator would trip over only when the model calls. */
function checkUsable(schema: Schema): void {
  const parts = dereference(schema);
  for (const part of Object.values(parts)) {
    if (typeof part === 'boolean') continue;
    if (typeof part.pattern === 'string') new RegExp(part.pattern, 'u');
    if (part.__absolute_ref__ && !(part.__absolute_ref__ in parts)) {
      throw new Error(`the $ref '${part.$ref}' leads nowhere.`);
    }
  }
}

/** A named or recursive schema comes as a `$ref` to its own definition, and providers want an object. */
function withRootInline(schema: unknown): unknown {
  if (!isRecord(schema) || typeof schema.$ref !== 'string') return schema;
  const { $ref, ...rest } = schema;
  const [, section = '', name = ''] = $ref.split('/');
  const definitions = schema[section];
  const target = isRecord(definitions) && definitions[name];
  return isRecord(target) ? { ...target, ...rest } : schema;
}

/** The schema as the model gets it: a frozen copy that every provider accepts. */
function declare(given: unknown): JsonSchema {
  const schema = withRootInline(given);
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
  if (field.properties !== undefined) checkObject(field, `${path}.`);
  if (isRecord(field.items)) checkField(field.items, `${path}[]`);
}
