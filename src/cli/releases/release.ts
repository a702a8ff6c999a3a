import type { Client } from '../../client/index.js';
import { note } from '../../protocol/fields.js';
import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import { checkOption } from '../terminal/option-values.js';
import type { WaitOptions } from '../workers/wait-options.js';

export interface ReleaseOptions extends WaitOptions {
  note?: string;
  force?: boolean;
}

export function beginRelease(context: Context, options: ReleaseOptions): Client {
  checkOption(note, options.note, '--note');
  return connect(context);
}
