import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import { convertToOpenAIFunction } from '@langchain/core/utils/function_calling';
import { createFilesystemMiddleware, createSkillsMiddleware, FilesystemBackend } from 'deepagents';
import { createAgent } from 'langchain';
import { ANSWER, SYSTEM_PROMPT } from '../speed/script.mjs';

class ScriptedModel extends BaseChatModel {
  #script;
  #tools = [];

  constructor(script) {
    super({});
    this.#script = script;
  }

  _llmType() {
    return 'scripted';
  }

  bindTools(tools) {
    this.#tools = tools;
    return this;
  }

  async _generate(messages) {
    const call = this.#script.next(() => ({
      texts: messages.map(({ text }) => text),
      tools: this.#tools.map((tool) => convertToOpenAIFunction(tool)),
    }));
    const message = new AIMessage(call ? { content: '', tool_calls: [call] } : ANSWER);
    return { generations: [{ text: message.text, message }] };
  }
}

const agentOf = (script, middleware) =>
  createAgent({ model: new ScriptedModel(script), systemPrompt: SYSTEM_PROMPT, middleware });

export function withoutSkills(script) {
  const agent = agentOf(script, []);
  return async (content) =>
    (await agent.invoke({ messages: [{ role: 'user', content }] })).messages.at(-1).text;
}

export async function start(dir, script) {
  const backend = new FilesystemBackend({ rootDir: dir, virtualMode: true });
  // The least that serves skills. `createDeepAgent` would add subagents and more file tools.
  const agent = agentOf(script, [
    createSkillsMiddleware({ backend, sources: ['/'] }),
    createFilesystemMiddleware({ backend, tools: ['read_file'] }),
  ]);
  // Handed from one conversation to the next, or each would read the folders again.
  let skillsMetadata;

  return {
    loadCall: (name) => ({ name: 'read_file', args: { file_path: `/${name}/SKILL.md`, limit: 1000 } }),
    async turn(content) {
      const state = await agent.invoke({ messages: [{ role: 'user', content }], skillsMetadata });
      skillsMetadata ??= state.skillsMetadata;
      return state.messages.at(-1).text;
    },
  };
}
