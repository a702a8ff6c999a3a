import { expect, test } from 'vitest';
import { loadText } from './folders.js';

const LAST_FIELDS = [
  '',
  'license: MIT\n',
  'tags:\n  - a\n',
  'metadata:\n  owner: Ann\n',
  'metadata:\n  tools: refund\n',
  'metadata:\n  examples: |\n    Money back\n',
];
const OPENINGS = [
  'Ask for the order.',
  '1. Ask for the order\n2. Refund it',
  '- Ask for the order\n- Refund it',
  'Step 1: ask\nStep 2: refund',
  '**First**: ask',
  'Steps:\n- ask\n- refund',
  '# Steps\n- Ask: which order\n- Refund: in full',
  '## Steps\n\nfirst: ask\nthen: refund',
  '# Refunds',
  '# Steps\n  1. Ask\n  2. Refund',
  'Collect these.\nTools: none of ours',
];
const skillWith = (header) => `---\nname: refunds\ndescription: Load it.\n${header}`;

test.each(OPENINGS)(
  'a forgotten fence above %j, with a rule further down, is never silent',
  async (opening) => {
    for (const field of LAST_FIELDS) {
      for (const gap of ['', '\n']) {
        const text = skillWith(`${field}${gap}${opening}\n\n---\n\nThe rest.\n`);
        const { errors, warnings } = await loadText(text);
        expect([...errors, ...warnings].join(), text).toMatch(
          /line of "---"|If it continues the description/,
        );
      }
    }
  },
);

test.each([
  'metadata:\n  owner: Ann\n\n- Ask for the order',
  'metadata:\n  owner: Ann\nAsk for the order.',
  'license: MIT\n1. Ask for the order',
  '\nStep 1: ask\nStep 2: refund',
])('plain steps in the front matter are an error: %j', async (lines) => {
  const { skill, errors } = await loadText(skillWith(`${lines}\n---\nThe rest.\n`));
  expect(skill).toBeUndefined();
  expect(errors).toEqual([expect.stringMatching(/Line \d reads like instructions/)]);
});

test.each([
  '\n# Optional fields\nversion: 1',
  '# Reviewed in March',
  'tags:\n- a\n\n- b',
  'tags: [\n  a,\n]',
  'notes: |\n  One.\n\n  Two.\n',
  'license: MIT\nAuthor: Ann',
])('ordinary front matter raises no doubt: %j', async (lines) => {
  const { skill, warnings } = await loadText(skillWith(`${lines}\n---\nDo it.\n`));
  expect([skill.instructions, warnings]).toEqual(['Do it.', []]);
});

test.each([
  'Load it.---\n# Refunds',
  'Load it. ---\n\n# Refunds',
  'Load it.---# Refunds',
  'Load it.\n---# Refunds',
  'Load it.\n--- # Refunds',
])('a fence that shares its line loses no text: %j', async (typed) => {
  for (const rest of ['\n\nDo it.', '\n\n---\nDo it.']) {
    const { skill, warnings } = await loadText(`---\nname: refunds\ndescription: ${typed}${rest}\n`);
    expect(skill).toMatchObject({ description: 'Load it.', instructions: `# Refunds${rest}` });
    expect(warnings).toEqual([expect.stringContaining('a line of its own')]);
  }
});
