export { loadSkills } from './load-skills.js';
export type { FolderSkill, LoadSkillsResult } from './load-tree.js';
export type { Problem } from './problem.js';
export type { WriteSkillsOptions, WriteSkillsResult } from './write-skills.js';
export { writeSkills } from './write-skills.js';
