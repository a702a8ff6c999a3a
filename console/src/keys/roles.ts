import type { Role } from '#protocol/roles';

export const ROLE_POWERS: Record<Role, string> = {
  reader: 'Reads what is published, and never a draft.',
  worker: 'For a server that runs agents. Also chats, and reports usage.',
  editor: 'Reads everything, and saves changes for someone else to publish.',
  publisher: 'Also publishes, rolls back and deletes.',
  admin: 'Also manages keys and tools, and restores deleted skills.',
};
