import type { Command } from 'commander';
import { examples, type Runner } from '../command.js';

export function addConsoleCommand(program: Command, run: Runner): void {
  program
    .command('console')
    .summary('print a link that opens the console, signed in')
    .description(
      'Prints a link that opens the console signed in with your key. It works once, and soon expires.',
    )
    .addHelpText('after', examples('console'))
    .action(run(async () => (await import('./print-link.js')).printLink));
}
