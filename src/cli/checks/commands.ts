import type { Command } from 'commander';
import { examples, notBlank, type Runner } from '../command.js';
import { addEvalCommand } from './eval/command.js';

export function addCheckCommands(program: Command, run: Runner): void {
  program
    .command('check')
    .summary('find problems in skill folders')
    .description(
      "Reports problems in skill folders, what the registry would refuse, and the catalog's size. Needs no registry.",
    )
    .argument('<dir>', "a folder of skills, or one skill's folder", notBlank)
    .option('--strict', 'fail on warnings too')
    .addHelpText('after', examples('check ./skills', 'check ./skills/refunds --strict'))
    .action(run(async () => (await import('./check.js')).check));
  addEvalCommand(program, run);
}
