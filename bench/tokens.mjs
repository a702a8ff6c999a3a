// Counts what skills add to a request, in o200k tokens: node bench/tokens.mjs SKILLS_DIR
import { agent } from 'skillcue';
import { loadSkills } from 'skillcue/files';
import { count, requestTokens } from './speed/count-tokens.mjs';

// The tools' own declarations cost the same with or without skills, so they are left out.
const skills = (await loadSkills(process.argv[2])).skills.map((skill) => ({ ...skill, tools: [] }));
const playbooks = skills.map(({ instructions }) => count(instructions)).sort((a, b) => a - b);

const rows = { skills: skills.length };
for (const delivery of ['prompt', 'result']) {
  const { instructions, tools } = agent({ systemPrompt: '', skills, delivery }).conversation().step();
  rows[`before any load, '${delivery}'`] = requestTokens({ texts: [instructions], tools });
}
rows['a median playbook'] = playbooks[playbooks.length >> 1];
rows['all playbooks in the prompt'] = playbooks.reduce((sum, tokens) => sum + tokens, 0);
console.table(rows);
