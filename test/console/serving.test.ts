import { expect, it } from 'vitest';
import { testRegistry } from './support.js';

it('serves the one page at any depth, under a strict policy with a fresh nonce', async () => {
  const { url } = await testRegistry();
  const nonces = new Set<string>();
  for (const path of ['/', '/console', '/console/skills/some-id/history?to=2']) {
    const response = await fetch(url + path);
    const policy = response.headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/);
    expect(policy).not.toMatch(/unsafe|data:|\*/);
    const [, nonce] = /'nonce-(.+?)'/.exec(policy);
    expect(await response.text()).toContain(`nonce="${nonce}"`);
    expect(response.headers.get('cache-control')).toBe('no-store');
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(3);
});

it('serves its assets compressed and for keeps, and nothing else of the package', async () => {
  const { url } = await testRegistry();
  const [, script] = /src="(.+?\.js)"/.exec(await (await fetch(url)).text());
  const { headers } = await fetch(url + script);
  expect(headers.get('content-encoding')).toBe('gzip');
  expect(headers.get('cache-control')).toContain('immutable');
  for (const path of ['gone.js', '..%2f..%2fcli%2fmain.js']) {
    expect((await fetch(`${url}/console/assets/${path}`)).status).toBe(404);
  }
});
