// Compares the built package with the reports in api/. `npm run api` rewrites them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { expect, it, onTestFinished } from 'vitest';
import { startServer } from '../../dist/server/index.js';
import manifest from '../../package.json';
import { ROOT, suiteFolder } from './support/commands.js';

const STALE = 'If the change is meant, run `npm run api` and commit api/';
const PREAMBLE = 'Written by `npm run api`. A name without `export` is reached from one that has it.';
const folder = suiteFolder();

const entryPoints = Object.entries(manifest.exports)
  .filter(([, file]) => file.endsWith('.js'))
  .map(([entry, file]) => ({
    entry: join('skillcue', entry),
    name: join('skillcue', entry).replace('/', '-'),
    types: join(ROOT, file.replace(/\.js$/, '.d.ts')),
  }));

/** The entry point's exports, and every type of ours that they reach. */
function describeEntryPoint({ entry, name, types }: (typeof entryPoints)[number]): string {
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(ROOT, 'package.json'),
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: types,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'nodenext', target: 'es2023', types: ['node'], skipLibCheck: true },
          files: [types],
        },
      },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: name,
        reportFolder: folder,
        reportTempFolder: folder,
      },
    },
  });
  const problems = [];
  Extractor.invoke(config, {
    localBuild: true,
    messageCallback(message) {
      message.handled = true;
      if (message.logLevel === 'error') problems.push(message.text);
    },
  });
  expect(problems).toEqual([]);
  const [, code] = readFileSync(join(folder, `${name}.api.md`), 'utf8').match(/^```ts\n([\s\S]*)^```/m);
  // Remarks on doc comments would show as changes to the API.
  const declarations = code.replace(/^ *(\/\/|\/\*\*).*(\n *\*.*)*\n/gm, '').trim();
  return `# ${entry}\n\n${PREAMBLE}\n\n\`\`\`ts\n${declarations}\n\`\`\`\n`;
}

it.for(entryPoints)('has a current report of $entry', async (entryPoint) => {
  const file = join(ROOT, `api/${entryPoint.name}.md`);
  await expect(describeEntryPoint(entryPoint)).toMatchFileSnapshot(file, STALE);
});

it('has a current OpenAPI document', async () => {
  const server = await startServer({ dataDir: join(folder, 'data'), port: 0, logLevel: 'silent' });
  onTestFinished(() => server.close());
  const document = await (await fetch(`${server.url}/openapi.json`)).json();
  await expect(`${JSON.stringify(document, null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, 'api/openapi.json'),
    STALE,
  );
});
