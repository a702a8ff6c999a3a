import type { Context } from '../command.js';
import { usageError } from '../terminal/failure.js';
import type { Report } from '../terminal/terminal.js';
import { checkFolder } from './check-folder.js';
import { checkRegistrySkill } from './check-registry.js';

export interface CheckOptions {
  skill?: string;
  at?: number;
  agent?: string;
  agentTools?: string[];
  strict?: boolean;
}

export function check(context: Context, dir: string | undefined, options: CheckOptions): Promise<Report> {
  if (options.at && !options.skill) throw usageError('--at needs --skill too.');
  if (dir && !options.skill) return checkFolder(context, dir, options);
  if (options.skill && !dir) return checkRegistrySkill(context, options.skill, options);
  throw usageError('Give either a folder of skills or --skill NAME.');
}
