import { type Command, Option } from 'commander';
import { examples, notBlank, type Runner } from '../command.js';

export function addSharingCommands(program: Command, run: Runner): void {
  program
    .command('mcp')
    .summary("serve a folder's or an agent's skills to an MCP client")
    .description(
      "Serves skills over MCP on standard input and output. An agent's published skills stay current; a folder is read once.",
    )
    .argument('[dir]', "a folder of skills, one skill's folder, or a zip", notBlank)
    .option('--agent <name>', 'a published agent in the registry, instead of a folder', notBlank)
    .addHelpText('after', examples('mcp ./skills', 'mcp --agent support'))
    .action(run(async () => (await import('./mcp.js')).serveMcp));

  program
    .command('share')
    .summary("show where other programs get an agent's skills, or make them public")
    .description(
      "Shows an agent's MCP address, and its public one if it has one. Only an admin can make an agent public or private.",
    )
    .argument('<agent>', "the agent's name or id", notBlank)
    .option('--public', 'let anyone who can reach the registry download its published skills, with no key')
    .addOption(new Option('--private', 'take that back').conflicts('public'))
    .addHelpText('after', examples('share support', 'share support --public'))
    .action(run(async () => (await import('./share.js')).share));
}
