export { createRealtimeSession } from './realtime/create-realtime-session.js';
export { type SkilledAgent, withSkills } from './text/with-skills.js';
