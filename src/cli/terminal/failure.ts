import { CommanderError } from 'commander';
import { SkillcueError } from '../../core/errors.js';
import { splitLines } from './escape.js';
import { EXIT, errorLine, type Report } from './terminal.js';

export interface Failure {
  code: string;
  message: string;
  ids?: readonly string[];
  request_id?: string;
}

/** What the registry's refusals mean at the command line. */
const ADVICE: Record<string, string> = {
  invalid_key: 'Check SKILLCUE_API_KEY.',
  registry_unreachable: 'Is "skillcue serve" running there?',
  import_conflict: '"skillcue export" gives the registry\'s text; --force overrides it.',
  rolled_back: 'The flag is --force.',
  tool_not_granted: 'The command is "skillcue grant SKILL TOOL".',
  no_earlier_version:
    '"skillcue show NAME" lists the versions, and "skillcue rollback NAME VERSION" activates one.',
  skill_folder_exists: "--force replaces a skill's folder.",
};

export function usageError(message: string): SkillcueError {
  return new SkillcueError('usage', message);
}

export function failureOf(error: SkillcueError): Failure {
  const { code, message, ids, requestId } = error as SkillcueError & { ids?: string[]; requestId?: string };
  const advice = ADVICE[code];
  return {
    code,
    message: advice ? `${message} ${advice}` : message,
    ids: ids?.length ? ids : undefined,
    request_id: requestId,
  };
}

/** One line for what the user can put right. Only a fault of our own gets a stack trace. */
export function reportFailure(thrown: unknown): Report {
  const known = recognize(thrown);
  const error = failureOf(known ?? new SkillcueError('internal_error', String(thrown)));
  const stack = !known && thrown instanceof Error ? splitLines(thrown.stack ?? '').slice(1) : [];
  return {
    json: { error },
    lines: [errorLine(error.message), ...stack.map((text) => ({ text, stderr: true }))],
    exitCode: error.code === 'usage' ? EXIT.usage : EXIT.failed,
  };
}

function recognize(error: unknown): SkillcueError | undefined {
  if (SkillcueError.isInstance(error)) return error;
  if (error instanceof CommanderError) {
    if (error.code === 'commander.help') return usageError('Name a command.');
    const message = error.message.replace(/^error: /, '').replace('\n(Did you', ' (Did you');
    return usageError(`${message.replace(/[^.)]$/, '$&.')} See --help.`);
  }
  const { syscall, code, message } = Object(error) as NodeJS.ErrnoException;
  if (code === 'ERR_MODULE_NOT_FOUND') return new SkillcueError('missing_package', `${message}. Install it.`);
  return syscall ? new SkillcueError('system_error', message) : undefined;
}
