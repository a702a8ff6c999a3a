export { type WithSkillsOptions, withSkills } from './with-skills.js';
