import { Argument, type Command } from 'commander';
import { examples, notBlank, type Runner, versionNumber } from '../command.js';

export function addReleaseCommands(program: Command, run: Runner): void {
  const onOne = (name: string, summary: string): Command =>
    program
      .command(name)
      .summary(summary)
      .argument('<name>', 'a skill or an agent: its name or id, or skill:NAME or agent:NAME', notBlank);

  program
    .command('list')
    .description('list skills and agents, and what is live')
    .addArgument(new Argument('[kind]', 'only these').choices(['skills', 'agents']))
    .addHelpText('after', examples('list', 'list skills --json'))
    .action(run(async () => (await import('./list.js')).list));

  onOne('show', 'show a skill or an agent, with its history')
    .description('Shows a skill or an agent: what is live, its text, and who saved each version.')
    .argument('[version]', 'whose text to show (default: the live one, else the latest)', versionNumber)
    .addHelpText('after', examples('show refunds', 'show refunds 2', 'show agent:support'))
    .action(run(async () => (await import('./show.js')).show));

  onOne('diff', 'show what publishing would change')
    .description('Compares two versions of a skill or an agent, in every field and file.')
    .argument('[from]', 'a version number (default: the live one)', versionNumber)
    .argument('[to]', "a version number (default: the latest, or an agent's draft)", versionNumber)
    .addHelpText('after', examples('diff refunds', 'diff refunds 2 5', 'diff support'))
    .action(run(async () => (await import('./diff.js')).diff));

  onOne('publish', 'make the latest version live')
    .description("Makes a skill's latest version, or an agent's draft, live.")
    .argument(
      '[version]',
      "the skill's version that you reviewed; refused if a newer one was saved",
      versionNumber,
    )
    .option('--note <text>', "why, for an agent's history")
    .addHelpText(
      'after',
      examples('publish refunds', 'publish refunds 3', 'publish support --note "Adds returns"'),
    )
    .action(run(async () => (await import('./publish.js')).publish));

  onOne('rollback', 'make an earlier version live again')
    .description(
      'Goes back to the version that was live before. Repeating it goes further back. No version is lost.',
    )
    .argument('[version]', 'go to this version instead', versionNumber)
    .addHelpText('after', examples('rollback refunds', 'rollback refunds 2', 'rollback agent:support'))
    .action(run(async () => (await import('./publish.js')).rollback));
}
