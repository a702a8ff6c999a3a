import type { HonoRequest } from 'hono';
import type { Db } from '../db/tables.js';
import { authenticate } from '../keys/keys.js';
import type { Caller } from '../scope.js';

export function identifyCaller(db: Db, request: HonoRequest): Promise<Caller> {
  return authenticate(db, request.header('authorization'));
}
