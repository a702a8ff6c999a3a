import { llm } from '@livekit/agents';
import { isMessage, isOutput, NOTE_ID_PREFIX } from '../chat-items.js';

/** OpenAI refuses a longer id. */
const MAX_ID_LENGTH = 32;

export function noteItem(content: string): llm.ChatItem {
  const id = `${NOTE_ID_PREFIX}${crypto.randomUUID().replaceAll('-', '')}`.slice(0, MAX_ID_LENGTH);
  return llm.ChatMessage.create({ id, role: 'system', content });
}

export function isNote({ id }: llm.ChatItem): boolean {
  return id.startsWith(NOTE_ID_PREFIX);
}

/** The texts that can hold a playbook. A caller's words must never pass for one. */
export function historyOf(items: readonly llm.ChatItem[]): string[] {
  return items.flatMap((item) => {
    if (isOutput(item)) return [item.output];
    return isNote(item) && isMessage(item, 'system') ? [item.textContent ?? ''] : [];
  });
}

/** `wanted`, with those of the `held` items that `shouldKeep` picks, each in the place that it has. */
export function keeping(
  wanted: readonly llm.ChatItem[],
  held: readonly llm.ChatItem[],
  shouldKeep: (item: llm.ChatItem) => boolean,
): llm.ChatItem[] {
  const leading: llm.ChatItem[] = [];
  const runs = new Map(wanted.map((item) => [item.id, [item]]));
  let run = leading;
  for (const item of held) {
    const ownRun = runs.get(item.id);
    if (ownRun) run = ownRun;
    else if (shouldKeep(item)) run.push(item);
  }
  return [...leading, ...[...runs.values()].flat()];
}
