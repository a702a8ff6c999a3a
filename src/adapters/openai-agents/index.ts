export { type SkilledAgent, withSkills } from './text/with-skills.js';
