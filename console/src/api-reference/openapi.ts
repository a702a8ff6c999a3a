/** The parts of OpenAPI 3.1 that the registry's document uses. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
}

export type Content = Record<string, { schema: Schema }>;

export interface Operation {
  method: string;
  path: string;
  summary: string;
  description: string;
  security: unknown[];
  parameters?: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Omit<Operation, 'method' | 'path'>>>;
  components: { schemas: Record<string, Schema> };
}

/** The first that matches a path. Any other path goes under its own first word. */
const TOPICS: [RegExp, string][] = [
  [/\/(revision|snapshot|changes|events|sync|workers)\b/, 'Workers'],
  [/\/(check|skill-checks|preview)\b/, 'Checks'],
  [/\/(chat|models|conversations)\b/, 'Hosted chat'],
  [/\/(sharing|mcp|\.well-known)\b/, 'Sharing'],
  [/^\/v1\/(skill|files|zip)/, 'Skills'],
  [/^\/v1\/(me|keys|sessions|sign-in-links)\b/, 'Keys and sign-in'],
  [/^(?!\/v1\/)/, 'Service'],
];

function topicOf(path: string): string {
  const word = path.split('/')[2]?.replaceAll('-', ' ') ?? '';
  return TOPICS.find(([pattern]) => pattern.test(path))?.[1] ?? word.charAt(0).toUpperCase() + word.slice(1);
}

/** The operations that have every word of `search`, by topic, in the document's order. */
export function findOperations({ paths }: OpenApi, search: string): [string, Operation[]][] {
  const words = search.toLowerCase().split(/\s+/);
  const topics = new Map<string, Operation[]>();
  for (const [path, methods] of Object.entries(paths)) {
    const topic = topicOf(path);
    for (const [method, operation] of Object.entries(methods)) {
      const text = `${topic} ${method} ${path} ${operation.summary}`.toLowerCase();
      if (!words.every((word) => text.includes(word))) continue;
      topics.set(topic, [...(topics.get(topic) ?? []), { ...operation, path, method: method.toUpperCase() }]);
    }
  }
  return [...topics];
}
