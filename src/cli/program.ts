import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addAccessCommands } from './access/commands.js';
import { addChatCommand } from './chat/commands.js';
import { addCheckCommands } from './checks/commands.js';
import { createRunner, DEFAULT_DATA_DIR, notBlank } from './command.js';
import { addConsoleCommand } from './console/commands.js';
import { addFolderCommands } from './folders/commands.js';
import { addOperationCommands } from './operations/commands.js';
import { addReleaseCommands } from './releases/commands.js';
import { addServeCommand } from './serve/commands.js';
import { addSharingCommands } from './sharing/commands.js';
import type { Terminal } from './terminal/terminal.js';
import { addWorkerCommands } from './workers/commands.js';

const MORE_HELP = `
Environment:
  SKILLCUE_URL      The registry. Default: the one that "serve" last started here.
  SKILLCUE_API_KEY  Your key. Default: the one that "serve" saved for that URL.

Examples:
  skillcue serve --sample
  skillcue import ./skills --publish --agent support
  skillcue diff refunds
  skillcue rollback --help`;

/** Declarations only. Each command loads its own code when it runs, which keeps start-up quick. */
export function createProgram(terminal: Terminal, args: readonly string[]): Command {
  const { version, description } = createRequire(import.meta.url)('../../package.json');
  const program = new Command('skillcue')
    .description(description)
    .option('--json', 'print only JSON on standard output, errors too')
    .option('--data <dir>', "the local registry's database and saved key", notBlank, DEFAULT_DATA_DIR)
    .addHelpText('after', MORE_HELP)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError() {} })
    .exitOverride();

  const run = createRunner(program, terminal);
  addServeCommand(program.commandsGroup('Run:'), run);
  addChatCommand(program, run);
  addConsoleCommand(program, run);
  addSharingCommands(program, run);
  addCheckCommands(program.commandsGroup('Skill folders:'), run);
  addFolderCommands(program, run);
  addReleaseCommands(program.commandsGroup('Skills and agents:'), run);
  addWorkerCommands(program, run);
  addAccessCommands(program.commandsGroup('Access:'), run);
  addOperationCommands(program.commandsGroup('Operations:'), run);
  program.commandsGroup('Help:').helpCommand(true);
  // `rollback refunds --version 2` must fail, not print our version and pass for a success.
  const namesCommand = program.commands.some((command) => args.includes(command.name()));
  return namesCommand ? program : program.version(version);
}
