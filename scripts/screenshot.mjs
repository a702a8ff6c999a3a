// Remakes docs/images/console.png: the sample agent's refunds skill, about to be published.
// Run `npm run build` first. It needs Chromium, on PATH or at SKILLCUE_CHROMIUM, and looks best with the Inter font.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { signInLink } from '../dist/cli/console/sign-in-link.js';
import { loadSample, seedSample } from '../dist/cli/serve/sample.js';
import { createClient } from '../dist/client/index.js';
import { startServer } from '../dist/server/index.js';
import { chromiumOptions } from '../test/console/chromium.mjs';

const path = fileURLToPath(new URL('../docs/images/console.png', import.meta.url));
if (!chromiumOptions.executablePath) throw new Error('Put Chromium on PATH, or set SKILLCUE_CHROMIUM.');

const browser = await chromium.launch(chromiumOptions);
const dataDir = await mkdtemp(join(tmpdir(), 'skillcue-screenshot-'));
const server = await startServer({ dataDir, port: 0, logLevel: 'silent', env: {} });
const admin = createClient({ url: server.url, apiKey: server.adminKey });
try {
  await seedSample(admin, await loadSample());
  const { id } = (await admin.skills.list()).data.find(({ name }) => name === 'refunds');
  const { instructions } = (await admin.skills.get(id)).latest;
  await admin.skills.update(id, {
    instructions: instructions
      .replace('30 days', '45 days')
      .replace('Make no exception.', 'Offer store credit.'),
  });

  const { key } = await admin.keys.create({ name: 'support-lead', role: 'publisher' });
  const { hash } = new URL((await signInLink(server.url, key)).url);
  const page = await browser.newPage({ viewport: { width: 1200, height: 640 }, deviceScaleFactor: 1.25 });
  await page.goto(`${server.url}/console/skills/${id}${hash}`);
  await page.getByRole('complementary').getByText('problems').waitFor();
  await page.getByRole('button', { name: 'Publish…', exact: true }).click();
  await page.getByText('What will happen').waitFor();
  await page.getByLabel('Note').fill('Longer returns for the holidays');
  await page.getByLabel('Note').blur();
  await page.screenshot({ path });
  console.log(path);
} finally {
  await browser.close();
  await admin.close();
  await server.close();
  await rm(dataDir, { recursive: true });
}
