import { fileURLToPath } from 'node:url';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { build } from 'vite';
import { chatRoutes } from './chat-routes.mjs';

const {
  SKILLCUE_URL: url = 'http://127.0.0.1:4700',
  SKILLCUE_API_KEY: apiKey,
  SKILLCUE_AGENT: agent = 'support',
  PORT: port = '3000',
} = process.env;
if (!apiKey) {
  console.error('Set SKILLCUE_API_KEY to a worker key.');
  process.exit(1);
}

const app = new Hono().route('/api/chat', chatRoutes({ url, apiKey, agent }));

// Stands in for your site's own build.
const root = fileURLToPath(new URL('.', import.meta.url));
const { output } = await build({ root, configFile: false, logLevel: 'error', build: { write: false } });
for (const { fileName, code, source } of output) {
  if (fileName === 'index.html') app.get('/', (c) => c.html(source));
  else app.get(`/${fileName}`, (c) => c.body(code, 200, { 'content-type': 'text/javascript' }));
}

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(port) }, (address) =>
  console.log(`Chat at http://127.0.0.1:${address.port}`),
);
