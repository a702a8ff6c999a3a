// One contender at one size, in a process of its own. Each figure is sent as soon as it is known,
// so a process that is stopped at the time limit loses only the rest.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { CONTENDERS } from './contenders.mjs';
import { median } from './median.mjs';
import { ANSWER, Script } from './script.mjs';

const SETTLING_TURNS = 3;
const OPEN_CONVERSATIONS = 10_000;
const WARM_UP = { least: 1, most: 500, ms: 2000 };
const SAMPLES = { least: 3, most: 1000, ms: 4000 };
const RECORDED = { least: 1, most: 30, ms: 1000 };

const [{ id, task, size, dir, requests, probe }] = await once(process, 'message');
const { module, settings } = CONTENDERS.find((contender) => contender.id === id);
const report = (figures) => new Promise((resolve) => process.send(figures, resolve));
const requestAt = (index) => requests[index % requests.length];
const script = new Script();

async function time(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

let nextRequest = 0;

/** Measures one request after another, until the phase has its count or has used its time. */
async function sample(measure, { least, most, ms }) {
  const values = [];
  const end = performance.now() + ms;
  while (values.length < least || (values.length < most && performance.now() < end)) {
    values.push(await measure(requestAt(nextRequest++)));
  }
  return values;
}

async function typical(measure) {
  await sample(measure, WARM_UP);
  return median(await sample(measure, SAMPLES));
}

function settledMemory() {
  globalThis.gc();
  globalThis.gc();
  const { rss, heapUsed, external } = process.memoryUsage();
  return { rss, held: heapUsed + external };
}

let framework;
let agent;
const importMs = await time(async () => {
  framework = await import(module);
});
const startMs = await time(async () => {
  agent = await framework.start(dir, script, settings);
  assert.equal(await agent.turn(requests[0]), ANSWER);
});
await report({ importMs, startMs });
const plainTurn = framework.withoutSkills(script);

async function recordRequest(text) {
  await agent.turn(text);
  const withSkills = script.lastRequest();
  await plainTurn(text);
  return { withSkills, without: script.lastRequest() };
}

/** A contender that was set up wrongly could be quick by doing nothing. */
async function checkThatSkillsLoad() {
  script.calls = [agent.loadCall(probe.name)];
  assert.equal(await agent.turn('Hello'), ANSWER);
  assert(script.lastRequest().texts.join('\n').includes(probe.lastLine), 'The model got no playbook.');
}

async function measureAll() {
  await checkThatSkillsLoad();
  if (agent.search) {
    let names;
    const firstSearchMs = await time(async () => {
      names = await agent.search(probe.description);
    });
    assert(names.includes(probe.name), 'Search missed a skill, given its description.');
    await report({ firstSearchMs });
  }
  // Memory is read after the same work for all, since a quick contender goes on to take more samples.
  for (const request of requests.slice(0, SETTLING_TURNS)) {
    await agent.turn(request);
    await agent.search?.(request);
  }
  await report(settledMemory());
  if (agent.search) await report({ searchMs: await typical((query) => time(() => agent.search(query))) });

  // In pairs, so that a change in the machine's speed touches both sides.
  const added = async (text) => (await time(() => agent.turn(text))) - (await time(() => plainTurn(text)));
  await report({ turnMs: await typical(added) });
  await report({ pairs: await sample(recordRequest, RECORDED) });
}

async function measureConversations() {
  // What the agent works out once and shares, such as a playbook's final text, is not a conversation's cost.
  for (let index = 0; index < size; index++) await agent.openConversation(requestAt(index), index);
  const before = settledMemory().held;
  const open = [];
  for (let index = 0; index < OPEN_CONVERSATIONS; index++) {
    open.push(await agent.openConversation(requestAt(index), index));
  }
  await report({ conversationBytes: (settledMemory().held - before) / open.length });
}

if (task === 'all') await measureAll();
if (task === 'request') await report({ pairs: [await recordRequest(requests[0])] });
if (task === 'conversations') await measureConversations();
process.exit();
