import { agent, tool } from '../../src/core/index.js';

export const skill = (name, more = {}) => ({
  name,
  description: `About ${name}.`,
  instructions: `Do ${name}.`,
  ...more,
});
export const noop = (name, more = {}) => tool({ name, handler: () => 'ok', ...more });
export const toolNames = (step) => step.tools.map(({ name }) => name);

/** A conversation on a new agent, with its events. */
export function open(agentOptions = {}, conversationOptions = {}) {
  const events = [];
  const support = agent({ systemPrompt: 'Support.', ...agentOptions });
  const conversation = support.conversation({
    onEvent: (event) => events.push(event),
    ...conversationOptions,
  });
  return {
    support,
    conversation,
    events,
    errors: () => events.filter(({ type }) => type === 'error').map(({ error }) => error),
    call: (name, args?, options?) => conversation.step().call(name, args, options),
  };
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}
