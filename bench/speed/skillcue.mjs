import { generateText } from 'ai';
import { agent } from 'skillcue';
import { withSkills } from 'skillcue/ai-sdk';
import { loadSkills } from 'skillcue/files';
import { SYSTEM_PROMPT, sdkModel } from './script.mjs';

export function withoutSkills(script) {
  const model = sdkModel(script);
  return async (prompt) => (await generateText({ model, system: SYSTEM_PROMPT, prompt })).text;
}

export async function start(dir, script, { delivery }) {
  const model = sdkModel(script);
  const { skills } = await loadSkills(dir);
  const support = agent({ systemPrompt: SYSTEM_PROMPT, skills, delivery, preload: true });
  const loadCall = (name) =>
    delivery === 'prompt'
      ? { name: 'use_skill', args: { skill_name: name } }
      : { name: 'skill', args: { name } };

  return {
    loadCall,
    async turn(prompt) {
      return (await generateText(await withSkills(support.conversation(), { model, prompt }))).text;
    },
    search: async (query) => (await support.search(query)).map(({ name }) => name),
    /** A conversation after one turn in which the model loaded a skill. The host holds its messages. */
    async openConversation(request, index) {
      const conversation = support.conversation();
      const { name, args } = loadCall(skills[index % skills.length].name);
      await conversation.beginTurn(request);
      await conversation.step().call(name, args, { callId: `call-${index}` });
      conversation.step();
      if (conversation.loaded.length === 0) throw new Error('The conversation loaded no skill.');
      return conversation;
    },
  };
}
