import { digest } from '../text/digest.js';
import { fillVariables, type Variables } from '../text/variables.js';
import { remembered } from '../values.js';
import type { CompiledSkill } from './compile-skill.js';

const MAX_LISTED_FILES = 50;

/** A skill's text as one conversation's model gets it. */
export interface Playbook {
  /** For the system prompt. */
  readonly layer: string;
  /** For a tool result or a note. The closing tag keeps a shortened version from passing for present. */
  readonly message: string;
  readonly digest: string;
}

/** Most playbooks use no variable, so all conversations can share one copy. */
const asWritten = remembered((skill: CompiledSkill) => render(skill, skill.instructions));

export function renderPlaybook(skill: CompiledSkill, variables: Variables): Playbook {
  const instructions = fillVariables(skill.instructions, variables);
  return instructions === skill.instructions ? asWritten(skill) : render(skill, instructions);
}

function render(skill: CompiledSkill, instructions: string): Playbook {
  const files = skill.files.size > 0 ? `\n\nFiles to open with skill_read: ${listFiles(skill)}` : '';
  const tools = skill.toolNames.length > 0 ? `\n\nTools now available: ${skill.toolNames.join(', ')}` : '';
  const body = `${instructions}${files}`;
  const message = `${openingTag(skill.name)}>\n${body}${tools}\n</skill_content>`;
  return { layer: `# Skill: ${skill.name}\n\n${body}`, message, digest: digest(message) };
}

export function listFiles({ files }: CompiledSkill): string {
  const listed = [...files.keys()].slice(0, MAX_LISTED_FILES).join(', ');
  return files.size > MAX_LISTED_FILES ? `${listed} and ${files.size - MAX_LISTED_FILES} more` : listed;
}

export function withdrawalMessage(name: string): string {
  const text = `The skill '${name}' was withdrawn. Its earlier instructions and its tools no longer apply.`;
  return `${openingTag(name)} withdrawn="true">\n${text}\n</skill_content>`;
}

/**
 * Whether `message` is the last word on a skill in these texts. An older copy does not count:
 * after a rollback, the text in between told the model to stop following it.
 */
export function findInHistory(
  history: readonly string[],
  name: string,
  message: string,
): 'present' | 'outdated' | 'absent' {
  const tag = openingTag(name);
  const latest = history.findLast((text) => text.includes(tag));
  if (latest === undefined) return 'absent';
  const start = latest.lastIndexOf(message);
  return start >= 0 && !latest.includes(tag, start + message.length) ? 'present' : 'outdated';
}

function openingTag(name: string): string {
  return `<skill_content name="${name}"`;
}
