// Scores search and preloading on labelled requests: node bench/routing.mjs SET_DIR...
// Each folder holds skills.jsonl ({ name, description, instructions, examples? }) and queries.jsonl ({ query, skills }).
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { agent } from 'skillcue';

const readLines = (path) => readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
const percent = (part, whole) => Number(((100 * part) / whole).toFixed(1));

const rows = {};
for (const dir of process.argv.slice(2)) {
  const skills = readLines(join(dir, 'skills.jsonl'));
  const queries = readLines(join(dir, 'queries.jsonl'));
  const support = agent({ systemPrompt: '', skills, preload: true });
  const count = { inScope: 0, first: 0, topFive: 0, preloads: 0, rightPreloads: 0 };

  for (const { query, skills: wanted } of queries) {
    const conversation = support.conversation({ onEvent() {} });
    await conversation.beginTurn(query);
    const [preloaded] = conversation.loaded;
    if (preloaded) count.preloads++;
    if (wanted.includes(preloaded?.name)) count.rightPreloads++;
    if (wanted.length === 0) continue;

    const rank = (await support.search(query)).findIndex(({ name }) => wanted.includes(name));
    count.inScope++;
    if (rank === 0) count.first++;
    if (rank >= 0) count.topFive++;
  }
  rows[basename(dir)] = {
    skills: skills.length,
    'recall@1': percent(count.first, count.inScope),
    'recall@5': percent(count.topFive, count.inScope),
    'preload precision': percent(count.rightPreloads, count.preloads),
    'preload coverage': percent(count.rightPreloads, count.inScope),
  };
}
console.table(rows);
