import { type ApiCalls, apiCalls } from './api/api-calls.js';
import { Connection } from './api/connection.js';
import { Transport } from './api/transport.js';
import { type ClientOptions, checkOptions } from './client-options.js';

export interface Client extends ApiCalls {
  close(): Promise<void>;
}

export function createClient(options: ClientOptions): Client {
  const { url, apiKey, timeoutMs } = checkOptions(options);
  const connection = new Connection(url);
  return { ...apiCalls(new Transport(connection, apiKey, timeoutMs)), close: async () => connection.close() };
}
