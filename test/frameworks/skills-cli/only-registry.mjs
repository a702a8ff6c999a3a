// The CLI reaches the network through fetch alone. This keeps it to the test's registry, and tells on it.
const realFetch = globalThis.fetch;
globalThis.fetch = async (url, options) => {
  if (new URL(url).origin === process.env.REGISTRY_URL) return realFetch(url, options);
  console.error(`BLOCKED ${url}`);
  throw new Error('Only the registry may be contacted.');
};
