import type { ConversationsQuery } from '../../protocol/chat.js';
import type { PageQuery } from '../../protocol/fields.js';
import { chatRoutes, conversationRoutes, toolRoutes } from '../../protocol/routes/chat-routes.js';
import type { WebhookToolInput, WebhookToolPatch } from '../../protocol/webhook-tools.js';
import type { Transport } from './transport.js';

export function chatCalls(transport: Transport) {
  return {
    /** Hosted chats. A turn is a stream: send it with `useChat` or `fetch`. */
    conversations: {
      list: (query?: ConversationsQuery) => transport.call(conversationRoutes.list, { query }),
      get: (id: string, query?: { debug?: boolean }) => transport.call(conversationRoutes.get, { id, query }),
      delete: (id: string) => transport.call(conversationRoutes.delete, { id }),
    },
    /** The webhooks behind hosted agents' tool names. */
    tools: {
      list: (query?: PageQuery) => transport.call(toolRoutes.list, { query }),
      get: (name: string) => transport.call(toolRoutes.get, { id: name }),
      create: (body: WebhookToolInput) => transport.call(toolRoutes.create, { body }),
      update: (name: string, body: WebhookToolPatch) => transport.call(toolRoutes.update, { id: name, body }),
      delete: (name: string) => transport.call(toolRoutes.delete, { id: name }),
    },
    models: () => transport.call(chatRoutes.models),
  };
}
