// Counts what skills add to a request, in o200k tokens: node bench/tokens.mjs SKILLS_DIR
import { agent } from 'skillcue';
import { loadSkills } from 'skillcue/files';
import { count, requestTokens } from './speed/count-tokens.mjs';
import { median } from './speed/median.mjs';

// The tools' own declarations cost the same with or without skills, so they are left out.
const skills = (await loadSkills(process.argv[2])).skills.map((skill) => ({ ...skill, tools: [] }));
const playbooks = skills.map(({ instructions }) => count(instructions));

const rows = { skills: skills.length };
for (const delivery of ['prompt', 'result']) {
  const support = agent({ systemPrompt: '', skills, delivery });
  const costs = [];
  // Past the budget the cost depends on the shortlist, so each description serves as a request.
  for (const { description } of skills) {
    const conversation = support.conversation();
    await conversation.beginTurn(description);
    const { instructions, notes, tools } = conversation.step();
    costs.push(requestTokens({ texts: [instructions, ...notes], tools }));
  }
  rows[`before any load, '${delivery}'`] = median(costs);
}
rows['a median playbook'] = median(playbooks);
rows['all playbooks in the prompt'] = playbooks.reduce((sum, tokens) => sum + tokens, 0);
console.table(rows);
