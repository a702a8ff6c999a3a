// Every place in a request that the OpenAPI document describes, and how to put a value there.
import type { Input } from './operations.js';
import { idsOf, type World } from './world.js';

export interface Field {
  place: 'params' | 'query' | 'headers' | 'body';
  /** Its own name, or that of the list that it is in. */
  name: string;
  label: string;
  schema;
  /** The request with this value here, and with whatever else the objects around it require. */
  set(input: Input, value: unknown): Input;
}

const PLACES = { path: 'params', query: 'query', header: 'headers' } as const;

export function fieldsOf(world: World, line: string): Field[] {
  const { parameters = [], requestBody } = world.operations[line];
  const ids = idsOf(world);

  function resolve(schema) {
    if (schema.$ref) return resolve(world.components.schemas[schema.$ref.split('/').at(-1)]);
    const [choice] = schema.anyOf ?? schema.oneOf ?? [];
    return choice ? resolve(choice) : { ...schema, type: [schema.type].flat()[0] };
  }

  function plainValue(schema, name: string) {
    const { type, enum: choices, minimum = 1, required = [], properties } = resolve(schema);
    if (choices) return choices[0];
    if (type === 'object')
      return Object.fromEntries(required.map((key) => [key, plainValue(properties[key], key)]));
    return (
      { array: [], boolean: false, integer: minimum, number: minimum }[type] ?? ids[name]?.[0] ?? 'plain'
    );
  }

  function* walk(field: Field, get: (input: Input) => unknown): Generator<Field> {
    yield field;
    const { type, items, properties = {}, additionalProperties } = field.schema;
    const around = (input: Input) => get(input) ?? plainValue(field.schema, field.name);
    const inner = (key: string | number, name: string, schema, put) =>
      walk(
        {
          place: field.place,
          name,
          label: `${field.label}.${key}`,
          schema: resolve(schema),
          set: (input, value) => field.set(input, put(around(input), value)),
        },
        (input) => get(input)?.[key],
      );
    if (type === 'array') yield* inner(0, field.name, items ?? {}, (_, value) => [value]);
    for (const [key, schema] of Object.entries(properties))
      yield* inner(key, key, schema, (object, value) => ({ ...completeFile(object, key), [key]: value }));
    if (additionalProperties) {
      const entry = plainValue(additionalProperties, '');
      yield* inner('any', 'any', additionalProperties, (object, value) => ({ ...object, any: value }));
      yield* inner('(key)', 'key', { type: 'string' }, (object, key) => ({
        ...object,
        [typeof key === 'string' ? key : JSON.stringify(key)]: entry,
      }));
    }
  }

  const fields: Field[] = parameters.map(({ in: where, name, schema }) => {
    const place = PLACES[where];
    const set = (input, value) => ({ ...input, [place]: { ...input[place], [name]: value } });
    return { place, name, label: `${place}.${name}`, schema: resolve(schema), set };
  });
  if (!requestBody) return fields;
  const schema = resolve(Object.values(requestBody.content)[0].schema);
  const set = (input, body) => ({ ...input, body });
  return [
    ...fields,
    ...walk({ place: 'body', name: 'body', label: 'body', schema, set }, ({ body }) => body),
  ];
}

/** A file needs one of these, which its schema cannot say. */
const FILE_SOURCES = ['text', 'base64', 'sha256'];

function completeFile(object, key: string) {
  if (object?.path === undefined || FILE_SOURCES.includes(key)) return object;
  return { ...object, text: 'plain' };
}
