import { expect, it } from 'vitest';
import { click, describeConsole, expectAccessible, openConsole, see, testRegistry } from './support.js';

describeConsole('the API reference', () => {
  it("lists and opens every route of the registry's own document", async () => {
    const registry = await testRegistry();
    const { paths } = await (await fetch(`${registry.url}/openapi.json`)).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    const page = await openConsole(registry, '/api-reference', { key: await registry.key('reader') });
    await see(page, 'Errors');
    const opened = await page.locator('.api-route').evaluateAll(async (rows) => {
      const names = [];
      for (const row of rows) {
        row.click();
        while (row.isConnected && !row.nextElementSibling) await new Promise((done) => setTimeout(done));
        if (/2\d\d Success/.test(row.nextElementSibling?.textContent))
          names.push(row.textContent.split(' ', 2).join(' '));
      }
      return names;
    });
    expect(opened.sort()).toEqual(routes.sort());
    await expectAccessible(page);
  });

  it('finds a route, and gives its role, fields, limits and a command at a URL of its own', async () => {
    const registry = await testRegistry();
    const page = await openConsole(registry, '/api-reference', {
      viewport: { width: 390, height: 800 },
      colorScheme: 'dark',
    });
    await page.getByLabel('Search routes').fill('nothing of the kind');
    await see(page, 'No route matches');
    await page.getByLabel('Search routes').fill('post SKILLS');
    await click(page, /^POST \/v1\/skills /);
    await page.reload();
    await see(page, 'Needs the editor role');
    await see(page, /instructions\s*string\s*required\s*up to 60,000 characters/);
    const command = await page.locator('pre').innerText();
    expect(command).toContain(`curl -X POST "${registry.url}/v1/skills"`);
    expect(Object.keys(JSON.parse(/-d '(.*)'/.exec(command)[1]))).toEqual([
      'name',
      'description',
      'instructions',
    ]);

    const latest = page.getByRole('listitem').filter({ hasText: /^latest/ });
    await latest.locator('summary').click();
    await see(latest, 'created_by');
    await expectAccessible(page);
  });
});
