import type { Client } from '../../client/index.js';
import { note } from '../../protocol/fields.js';
import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import { checkOption } from '../terminal/option-values.js';

export interface ReleaseOptions {
  note?: string;
  force?: boolean;
}

export function beginRelease(context: Context, options: ReleaseOptions): Client {
  checkOption(note, options.note, '--note');
  return connect(context);
}
