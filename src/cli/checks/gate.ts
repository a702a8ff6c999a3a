import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import type { Report } from '../terminal/terminal.js';

export async function gate(context: Context, state: 'on' | 'off' | undefined): Promise<Report> {
  const { checks } = connect(context);
  const settings = await (state ? checks.updateSettings({ required: state === 'on' }) : checks.settings());
  return {
    json: settings,
    lines: [
      settings.required
        ? 'The gate is on: a version whose checks find an error cannot be published. A rollback never waits for it.'
        : 'The gate is off: the checks advise, and stop no publish.',
    ],
  };
}
