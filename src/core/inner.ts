/**
 * Links a public object to its inner part. The key is a registered symbol, because a bundler may load this
 * package twice while the host keeps one agent.
 */
export function innerLink<Inner>(name: string): {
  attach(outer: object, inner: Inner): void;
  read(outer: unknown): Inner | undefined;
} {
  const key = Symbol.for(`skillcue.${name}`);
  return {
    attach: (outer, value) => void Object.defineProperty(outer, key, { value }),
    read: (outer) => (outer as Record<symbol, Inner> | undefined)?.[key],
  };
}
