const skillcue = { module: './skillcue.mjs', isOurs: true };
const mastra = { module: '../peers/mastra.mjs' };

/** Each module exports `start(dir, script, settings)` and `withoutSkills(script)`. */
export const CONTENDERS = [
  { ...skillcue, id: 'skillcue-prompt', label: "Skillcue, `'prompt'`", settings: { delivery: 'prompt' } },
  { ...skillcue, id: 'skillcue-result', label: "Skillcue, `'result'`", settings: { delivery: 'result' } },
  { ...mastra, id: 'mastra-stock', label: 'Mastra', settings: {} },
  { ...mastra, id: 'mastra-tuned', label: 'Mastra, tuned', settings: { realpath: false } },
  { ...mastra, id: 'mastra-bm25', label: 'Mastra, tuned, BM25', settings: { realpath: false, bm25: true } },
  {
    ...mastra,
    id: 'mastra-off',
    label: 'Mastra, tuned, catalog off',
    settings: { realpath: false, injectCatalog: false },
    hidesCatalog: true,
  },
  { module: '../peers/deepagents.mjs', id: 'deepagents', label: 'deepagents', settings: {} },
];
