#!/usr/bin/env node
import { CommanderError } from 'commander';
import { suggester } from './command.js';
import { createProgram } from './program.js';
import { reportFailure } from './terminal/failure.js';
import { Terminal } from './terminal/terminal.js';

const args = process.argv.slice(2);
// Read here, so that a mistake in the arguments is reported as JSON too.
const terminal = new Terminal(args.includes('--json'));
const program = createProgram(terminal, args);
try {
  if (args.length === 0) terminal.report((await import('./hints.js')).hints());
  else await program.parseAsync(args, { from: 'user' });
} catch (error) {
  const askedForHelp = error instanceof CommanderError && error.exitCode === 0;
  if (!askedForHelp) terminal.report(reportFailure(error, suggester(program.opts().data)));
}
await terminal.flush();
// A module given to `chat --tools` may hold the process open.
process.exit();
