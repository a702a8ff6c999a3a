import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadSkills } from '../../src/files/index.js';

const cases = new URL('./fixtures/cases/', import.meta.url);
const expected = Object.entries(JSON.parse(readFileSync(new URL('expected.json', cases), 'utf8')));

test.each(expected.filter(([, { outcome }]) => outcome === 'load'))('%s loads', async (folder, want) => {
  const { skills, problems } = await loadSkills(new URL(folder, cases));
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(skills).toMatchObject(
    want.skills.map(({ name, description, instructionsInclude }) => ({
      name,
      description,
      instructions: expect.stringContaining(instructionsInclude),
    })),
  );
});

test.each(expected.filter(([, { outcome }]) => outcome === 'refuse'))(
  '%s is refused',
  async (folder, want) => {
    const { skills, problems } = await loadSkills(new URL(folder, cases));
    expect(skills).toEqual([]);
    const error = problems.find(({ severity }) => severity === 'error');
    for (const mention of want.messageMentions) {
      expect(`${error.path} ${error.message}`.toLowerCase()).toContain(mention.toLowerCase());
    }
  },
);
