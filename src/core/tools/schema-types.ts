export type JsonSchema = Readonly<Record<string, unknown>>;

export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] };

/** The part of Standard Schema and Standard JSON Schema that tools use. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema?: { readonly input: (options: { readonly target: 'draft-07' }) => JsonSchema };
    readonly types?: { readonly output: Output } | undefined;
  };
}

export type ToolParameters = StandardSchema | JsonSchema;

/** The type of a handler's arguments, from a Standard Schema or a JSON Schema literal. */
export type ArgsOf<Schema> = Schema extends StandardSchema
  ? NonNullable<Schema['~standard']['types']>['output']
  : ObjectOf<Schema>;

type RequiredOf<Schema> = Schema extends { required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

type ObjectOf<Schema> = Schema extends { properties: infer Fields }
  ? { -readonly [Name in keyof Fields & RequiredOf<Schema>]: ValueOf<Fields[Name]> } & {
      -readonly [Name in Exclude<keyof Fields, RequiredOf<Schema>>]?: ValueOf<Fields[Name]>;
    }
  : Record<string, unknown>;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type ValueOf<Schema> = Schema extends { enum: readonly (infer Choice)[] }
  ? Choice
  : Schema extends { type: infer Type extends keyof Scalars }
    ? Scalars[Type]
    : Schema extends { type: 'array' }
      ? (Schema extends { items: infer Item } ? ValueOf<Item> : unknown)[]
      : Schema extends { type: 'object' }
        ? ObjectOf<Schema>
        : unknown;
