import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { describeConsole, openConsole } from '../console/support.js';
import { onPostgres } from '../support/registry.js';
import { load, refund, startShop } from './support.js';

async function startSite(shop) {
  const child = spawn(process.execPath, ['examples/web-chat/server.mjs'], {
    env: { SKILLCUE_URL: shop.registry.url, SKILLCUE_API_KEY: shop.workerKey, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const [line] = await once(child.stdout, 'data');
  return /http\S+/.exec(String(line))[0];
}

test.skipIf(onPostgres)("the example's server sets the context, and keeps visitors apart", async () => {
  const shop = await startShop();
  const site = await startSite(shop);
  const send = async (cookie: string, text: string, more = {}) => {
    const messages = [{ id: text, role: 'user', parts: [{ type: 'text', text }] }];
    const response = await fetch(`${site}/api/chat`, {
      method: 'POST',
      headers: { cookie, 'content-type': 'application/json' },
      body: JSON.stringify({ id: 'same', messages, ...more }),
    });
    return response.text();
  };
  shop.model.script.push(load(), refund(), { text: 'Done.' }, { text: 'Hello.' });
  const answer = await send('visitor=ada', 'refund', { context: { customer_id: 'bob' }, debug: true });
  expect(answer).toContain('Done.');
  expect(answer).not.toContain('secret');
  expect(shop.hook.requests[0].body.context).toEqual({ customer_id: expect.stringMatching(/^\w{64}$/) });

  expect(await (await fetch(`${site}/api/chat/same`, { headers: { cookie: 'visitor=bob' } })).json()).toEqual(
    [],
  );
  await send('visitor=bob', 'hi');
  expect(shop.model.requests.at(-1).texts).toEqual(['hi']);
});

describeConsole("the example's page", () => {
  test.skipIf(onPostgres)('chats through useChat, survives a reload, and never holds the key', async () => {
    const shop = await startShop();
    const url = await startSite(shop);
    // The path is from /console, and this page is at the site's root.
    const page = await openConsole({ ...shop.registry, url }, '/..', { key: null });
    shop.model.script.push(load(), refund(), { status: 400 }, load(), refund(), {
      text: 'It is <b>done</b>.',
    });
    await page.getByLabel('Message').fill('Refund A1.');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByText('It is <b>done</b>.').waitFor();
    await page.getByRole('button', { name: 'Stop' }).waitFor({ state: 'detached' });
    await page.reload();
    await page.getByText('Reading up on refunds').waitFor();
    expect(await page.getByRole('log').innerText()).toMatch(/Refund A1\..*issue_refund.*It is <b>done/s);
    expect(shop.hook.requests).toHaveLength(1);

    const script = await (await fetch(url + (await page.locator('script').getAttribute('src')))).text();
    expect(script).toContain('/api/chat');
    expect(script).not.toContain(shop.workerKey);
  });

  test.skipIf(onPostgres)('shows a skill that was preloaded', async () => {
    const shop = await startShop();
    await shop.admin.skills.update(shop.skill.id, { examples: ['I want my money back'] });
    await shop.admin.skills.publish(shop.skill.id);
    await shop.admin.agents.updateDraft(shop.agent.id, { preload: true });
    await shop.admin.agents.publish(shop.agent.id);
    const page = await openConsole({ ...shop.registry, url: await startSite(shop) }, '/..', { key: null });
    shop.model.script.push({ text: 'Which order?' });
    await page.getByLabel('Message').fill('I want my money back');
    await page.keyboard.press('Enter');
    await page.getByText('Which order?').waitFor();
    expect(await page.getByRole('log').innerText()).toContain('Reading up on refunds');
  });
});
