import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { goodRequests } from './every-route/good-requests.js';
import { startWorld } from './every-route/world.js';
import { skill, useRegistry } from './helpers.js';

const registry = useRegistry();

test('health and the description need no key', async () => {
  expect(await (await fetch(`${registry.url}/healthz`)).json()).toEqual({ status: 'ok' });
  expect(await (await fetch(`${registry.url}/openapi.json`)).json()).toMatchObject({ openapi: '3.1.0' });
});

test('a real request to every route, and its answer, fit the description', async () => {
  const world = await startWorld();
  const { operations, components } = world;
  const faults = ({ schema }, value) =>
    new Validator({ ...schema, components }, '2020-12').validate(value).errors;
  for (const { line, input } of goodRequests(world)) {
    const { requestBody, responses } = operations[line];
    const sent = requestBody?.content['application/json'];
    if (sent?.schema.type === 'object') expect(faults(sent, input.body), line).toEqual([]);
    const { status, type, json } = await world.call(world.adminKey, line, input);
    expect(responses, line).toHaveProperty(String(status));
    if (status === 204) continue;
    const described = responses[status].content[type.split(';')[0]];
    expect(described, `${line} answered ${type}`).toBeDefined();
    if (described.schema.format !== 'binary' && json) expect(faults(described, json), line).toEqual([]);
  }

  const { requestBody, responses } = operations['POST /v1/skills'];
  const tooLong = skill('long', { description: 'd'.repeat(4097) });
  expect(faults(requestBody.content['application/json'], tooLong)).not.toEqual([]);
  expect(faults(responses[201].content['application/json'], {})).not.toEqual([]);
});
