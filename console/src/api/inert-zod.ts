/** Takes zod's place in the protocol's files, and absorbs every call that builds a schema. */
export const z: unknown = new Proxy(() => {}, {
  get: (_, key) => (typeof key === 'symbol' ? undefined : z),
  apply: () => z,
});
