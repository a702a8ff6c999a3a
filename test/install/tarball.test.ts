import { lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json';
import { attempt, run, suiteFolder } from './support/commands.js';
import { itTakesTheFirstSteps, TSC } from './support/first-steps.js';
import { installInto, packTarball } from './support/sources.js';

const MAX_PACKAGES = 75;
const MAX_INSTALL_MIB = 85;
const MAX_CORE_GZIP_KB = 50;

const folder = suiteFolder();
const project = join(folder, 'project');
beforeAll(async () => installInto(project, await packTarball(folder)));

itTakesTheFirstSteps(project);

it(`installs fewer than ${MAX_PACKAGES} packages, in under ${MAX_INSTALL_MIB} MiB`, async ({ annotate }) => {
  const [, ...packages] = (await run(project, ['npm', 'ls', '--all', '--parseable'])).trim().split('\n');
  // Files, links and folders, as `du --apparent-size` adds them up. Only GNU's du has that flag.
  const modules = join(project, 'node_modules');
  const sizes = readdirSync(modules, { recursive: true }).map((path) => lstatSync(join(modules, path)).size);
  const mib = sizes.reduce((sum, size) => sum + size) / 2 ** 20;
  await annotate(`${packages.length} packages, ${mib.toFixed(1)} MiB`);
  expect(packages.length).toBeLessThan(MAX_PACKAGES);
  expect(mib).toBeLessThan(MAX_INSTALL_MIB);
});

it('loads and type-checks every entry point that needs no optional peer', async () => {
  const needsPeer = ['./openai-agents', './livekit', './package.json'];
  const imports = Object.keys(manifest.exports)
    .filter((entry) => !needsPeer.includes(entry))
    .map((entry) => `import '${join('skillcue', entry)}';\n`);
  writeFileSync(join(project, 'entries.ts'), imports.join(''));
  // Without skipLibCheck, a declaration that needs one of our development dependencies is an error, not `any`.
  const { stdout } = await attempt(project, [...TSC, 'entries.ts']);
  const errors = stdout
    .split('\n')
    .filter((line) => /^(entries|error|node_modules\/skillcue\/dist)/.test(line));
  expect(errors).toEqual([]);
  await run(project, [process.execPath, 'entries.js']);
});

it(`bundles the core for an edge runtime in under ${MAX_CORE_GZIP_KB} KB gzipped`, async ({ annotate }) => {
  writeFileSync(join(project, 'edge.js'), "export * from 'skillcue';");
  const [{ output }] = await build({
    root: project,
    configFile: false,
    logLevel: 'warn',
    resolve: { conditions: ['workerd', 'worker', 'browser'] },
    build: {
      write: false,
      lib: { entry: 'edge.js', name: 'skillcue', formats: ['iife'] },
      // Vite would put an empty stand-in where one of Node's modules is imported.
      rolldownOptions: { external: (id) => isBuiltin(id) },
    },
  });
  const [{ code, imports, dynamicImports }] = output;
  const kb = gzipSync(code).length / 1000;
  await annotate(`${kb.toFixed(1)} KB gzipped`);
  expect([...imports, ...dynamicImports]).toEqual([]);
  expect(kb).toBeLessThan(MAX_CORE_GZIP_KB);

  const program = `${code}
    const parameters = { type: 'object', properties: { order: { type: 'integer' } } };
    const refund = skillcue.tool({ name: 'refund', parameters, handler: ({ order }) => 'Refunded ' + order });
    const skills = [{ name: 'refunds', description: 'For refunds.', instructions: 'Refund.', tools: [refund] }];
    const conversation = skillcue.agent({ systemPrompt: 'Help.', skills }).conversation();
    conversation.load('refunds');
    conversation.beginTurn('Refund 17.').then(() => conversation.step().call('refund', { order: 17 }));`;
  // As on an edge runtime: the web's globals, none of Node's, and no eval.
  const web = { AbortController, AbortSignal, TextDecoder, TextEncoder, URL, crypto, performance };
  const globals = { ...web, structuredClone, setTimeout, clearTimeout };
  const result = await runInNewContext(program, globals, { contextCodeGeneration: { strings: false } });
  expect(result).toContain('Refunded 17');
});
