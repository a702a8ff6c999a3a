export { loadSkills } from './load-skills.js';
export type { FolderSkill, LoadSkillsResult } from './load-tree.js';
export type { Problem } from './problem.js';
export { writeSkills } from './write-skills.js';
