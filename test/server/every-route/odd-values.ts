import type { Field } from './fields.js';
import { idsOf, type World } from './world.js';

const WRONG_TYPES = [null, true, 0, 'text', [], [null], [[]], {}, { length: 1 }, { toString: null }];
const NUMBERS = [-1, 0, 1, 1.5, 2 ** 31 - 1, 2 ** 31, 2 ** 53 - 1, 2 ** 63, 1e308];
const TEXTS = [
  ...['', ' ', '\r\n', 'a\ud800', '\ufeff', '\u2028', 'İß😀', '\u001b[2J', 'e\u0301'.repeat(30)],
  ...['constructor', '__proto__', 'toString', 'null', 'skill', 'use_skill', '-', '{name}', '$&'],
  ...['%', '_', '\\', "'", '"', '?', '$1', '(', '[a', '*', 'a/b', 'a,b'],
  ...['0', '-1', '007', '1e3', '2147483648', '999999999999999', '9'.repeat(30), 'true'],
  ...['0000-01-01', '9999-12-31', '2026-02-30', '0000-01-01T00:00:00+23:59', '9999-12-31T23:59:59-23:59'],
];
/** For fields that take any JSON, such as a tool's schema or a chat message. */
const STRUCTURES = [
  { type: 'object', properties: { a: { type: 'string', pattern: '(' } } },
  { type: 'object', properties: null, required: 1 },
  { $ref: '#' },
  { role: 'user', parts: [] },
  { role: 'user', parts: [null] },
  { role: 'user', id: 'a\0', parts: [{ type: 'text', text: 'a' }] },
  { role: 'user', parts: [{ type: 'text', text: 'a\0\ud800' }] },
  { role: 'assistant', parts: [{ type: 'text', text: 'a' }] },
];

/** The values that are tried in a field on every run, and those that a run draws from. */
export function oddValues(world: World, { place, name, schema }: Field) {
  if (place === 'headers') return { always: [], others: ['', '*', '"', 'W/', ',,', '"a", "', 'é'] };
  const { type, enum: choices = [], minimum, maximum, maxLength, maxItems } = schema;
  const bounds = [minimum - 1, minimum, maximum, maximum + 1].filter(Number.isFinite);
  const lengths = maxLength && (place === 'body' || maxLength < 1000) ? [maxLength, maxLength + 1] : [];
  const texts = [
    ...TEXTS,
    ...lengths.flatMap((length) => ['a'.repeat(length), '😀'.repeat(length)]),
    ...(idsOf(world)[name] ?? []),
    ...choices,
  ];
  // An empty piece of a path would name another route.
  if (place === 'params') return { always: ['a\0'], others: texts.filter((text) => text.trim()) };
  if (place === 'query') return { always: ['a\0', '999999999999999'], others: [...texts, ...bounds] };
  const fitting = {
    string: texts,
    integer: [...NUMBERS, ...bounds],
    number: [...NUMBERS, ...bounds],
    boolean: [true, false],
    array: maxItems ? [Array(maxItems + 1).fill('a'), ['a', 'a']] : [],
    object: schema.properties ? [] : STRUCTURES,
  }[type] ?? [...texts, ...STRUCTURES];
  // PostgreSQL refuses these two, where SQLite does not.
  const always = { string: ['a\0'], integer: [2 ** 31] }[type] ?? [];
  return { always, others: [...fitting, ...WRONG_TYPES] };
}
