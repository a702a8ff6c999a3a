import { createHash, randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getCookie, setCookie } from 'hono/cookie';

const digest = (...parts) => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

/** Stands in for your sign-in: return the id of the user that your session names. */
function customerOf(c) {
  const visitor = getCookie(c, 'visitor') ?? randomUUID();
  setCookie(c, 'visitor', visitor, { httpOnly: true, sameSite: 'Lax' });
  return digest(visitor);
}

/** What the browser talks to. The key stays here. */
export function chatRoutes({ url, apiKey, agent }) {
  const headers = { authorization: `Bearer ${apiKey}` };
  const app = new Hono();

  app.post('/', bodyLimit({ maxSize: 8 * 1024 * 1024 }), async (c) => {
    // Another site's form cannot send this type.
    const isJson = c.req.header('content-type')?.startsWith('application/json');
    const sent = isJson && (await c.req.json().catch(() => undefined));
    if (!Array.isArray(sent?.messages)) return c.text('Expected a useChat request.', 400);

    const customer = customerOf(c);
    const answer = await fetch(new URL(`/v1/agents/${agent}/chat`, url), {
      method: 'POST',
      headers,
      signal: c.req.raw.signal,
      // Field by field. Passing on the whole body would let a visitor choose the context.
      body: JSON.stringify({
        // All visitors share one key, so it is this id that keeps their conversations apart.
        id: digest(customer, sent.id),
        message: sent.messages.at(-1),
        trigger: sent.trigger,
        messageId: sent.messageId,
        context: { customer_id: customer },
      }),
    });
    if (!answer.ok) return refuse(c, answer);
    return c.body(answer.body, 200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  });

  app.get('/:id', async (c) => {
    const id = digest(customerOf(c), c.req.param('id'));
    const answer = await fetch(new URL(`/v1/conversations/${id}`, url), { headers });
    c.header('cache-control', 'no-store');
    if (answer.status === 404) return c.json([]);
    return answer.ok ? c.json((await answer.json()).messages) : refuse(c, answer);
  });

  return app;
}

/** The registry's refusals are written for you, not for your visitors. */
async function refuse(c, answer) {
  console.error(`The registry answered ${answer.status}: ${await answer.text()}`);
  return c.text('The chat is not available just now.', 502);
}
