import type { Finding } from '../../protocol/checks.js';
import { counted, excerpt } from '../terminal/format.js';
import { errorLine, type Line, warningLine } from '../terminal/terminal.js';

const QUOTED = 3;

/** Errors last, where they are seen. Advice that has just been given is not repeated. */
export function findingLines(
  findings: readonly Finding[],
  placeOf: (finding: Finding) => string | undefined,
): Line[] {
  const advised = new Set<string>();
  return findings.toReversed().flatMap((finding) => {
    const { severity, is_new, message, advice, requests, code } = finding;
    const place = placeOf(finding);
    const text = `${place ? `${place}: ` : ''}${message}${is_new ? '' : ' The live version has this too.'} [${code}]`;
    const head = { error: errorLine, warning: warningLine, note: (text: string) => `note: ${text}` }[
      severity
    ](text);
    const details = requests.slice(0, QUOTED).map((request) => `"${excerpt(request, 100)}"`);
    if (severity === 'error' || !advised.has(advice)) details.push(advice);
    advised.add(advice);
    return [
      head,
      ...details.map(
        (detail): Line => ({ text: `    ${detail}`, style: 'dim', stderr: severity !== 'note' }),
      ),
    ];
  });
}

/** `--strict` spares faults that are already live, so that an old one holds up no other correction. */
export function verdict(
  faults: readonly { severity: Finding['severity']; is_new?: boolean }[],
  strict = false,
) {
  const count = (wanted: Finding['severity']) => faults.filter(({ severity }) => severity === wanted).length;
  const isNewWarning = faults.some(({ severity, is_new = true }) => severity === 'warning' && is_new);
  const notes = count('note') > 0 ? `, ${counted(count('note'), 'note')}` : '';
  return {
    ok: count('error') === 0 && !(strict && isNewWarning),
    summary: `${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}${notes}`,
  };
}

export const ESTIMATES: Line = {
  text: 'Token figures are estimates, which err high for most text.',
  style: 'dim',
};
