import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { generateRequests, generateSkills, writeFolders } from './corpus.mjs';
import { count, requestTokens } from './count-tokens.mjs';
import { median } from './median.mjs';
import { runProcess } from './run-process.mjs';
import { TARGET_SIZE } from './targets.mjs';

/** More than a process can use, so that no cache of answers could help. */
const REQUESTS = 3100;
const STARTS = 5;
/** A start that takes longer is not repeated. */
const QUICK_START_MS = 5000;
/** Few enough that every contender lists them all. */
const LISTED_SKILLS = 50;

const addedTokens = ({ withSkills, without }) => requestTokens(withSkills) - requestTokens(without);

/** Runs the contenders one after another. Gives each back with `listing`, and `at[size]` for each size. */
export async function collect({ contenders, sizes, limitSeconds, scratch }) {
  const allSkills = generateSkills(Math.max(LISTED_SKILLS, ...sizes));
  const listed = allSkills.slice(0, LISTED_SKILLS);

  function run({ id }, size, task, requests) {
    const skills = allSkills.slice(0, size);
    const dir = join(scratch, String(size));
    if (!existsSync(dir)) writeFolders(skills, dir);
    const { name, description, instructions } = skills.at(-1);
    const probe = { name, description, lastLine: instructions.split('\n').at(-1) };
    requests ??= generateRequests(skills, REQUESTS);
    return runProcess({ id, task, size, dir, requests, probe }, limitSeconds);
  }

  /** The line through the cost of 1 skill and of 50. A greeting preloads nothing. */
  async function measureListing(contender) {
    const one = await run(contender, 1, 'request', ['Hello']);
    const many = await run(contender, LISTED_SKILLS, 'request', ['Hello']);
    if (one.stopped || many.stopped) return { stopped: one.stopped ?? many.stopped };
    const sent = JSON.stringify(many.pairs[0].withSkills);
    const listsAll = listed.every(({ description }) => sent.includes(description));
    assert.equal(listsAll, !contender.hidesCatalog, `The catalog of ${contender.id} is not as it was set.`);
    const perSkill = (addedTokens(many.pairs[0]) - addedTokens(one.pairs[0])) / (LISTED_SKILLS - 1);
    return { perSkill, fixed: addedTokens(one.pairs[0]) - perSkill };
  }

  async function measureSize(contender, size) {
    const { pairs, ...figures } = await run(contender, size, 'all');
    if (pairs) figures.tokens = Math.max(...pairs.map(addedTokens));
    if (size >= TARGET_SIZE && figures.startMs < QUICK_START_MS) {
      const starts = [figures];
      while (starts.length < STARTS) starts.push(await run(contender, size, 'start'));
      for (const key of ['importMs', 'startMs']) {
        figures[key] = median(starts.map((start) => start[key] ?? Infinity));
      }
    }
    if (size === TARGET_SIZE && contender.isOurs) {
      const { conversationBytes, stopped } = await run(contender, size, 'conversations');
      return { stopped, ...figures, conversationBytes };
    }
    return figures;
  }

  const results = [];
  for (const contender of contenders) {
    results.push({ ...contender, listing: await measureListing(contender), at: {} });
  }
  for (const size of sizes) {
    for (const result of results) {
      console.error(`${result.id}, ${size} skills…`);
      result.at[size] = await measureSize(result, size);
    }
  }
  const plainLines = listed.map(({ name, description }) => `- ${name}: ${description}\n`).join('');
  return { results, plainLineTokens: count(plainLines) / LISTED_SKILLS };
}
