export { withSkills } from './with-skills.js';
