import type { Session } from '../conversation/session.js';
import { clip } from '../text/clip.js';
import type { Transcript } from './transcript.js';

const MAX_REPORTED_LENGTH = 2000;

/**
 * A framework drops the messages of an aborted turn, but its tools may have acted. Unless the model is told,
 * it will issue the same refund again.
 */
export function reportInterrupted(session: Session, transcript: Transcript): void {
  const interrupted = session.ledger.takeInterrupted();
  if (interrupted.length === 0) return;
  const answered = new Set(transcript.flatMap(({ results = [] }) => results.map(({ callId }) => callId)));
  const sincePreviousTurn = transcript.slice(0, -1).findLastIndex(({ role }) => role === 'user') + 1;
  const spoken = transcript.slice(sincePreviousTurn).filter(({ role }) => role === 'assistant');
  for (const { id, tool, args, answerEnd } of interrupted) {
    if (answered.has(id) || (answerEnd && spoken.some(({ text }) => text?.includes(answerEnd)))) continue;
    const result = clip(session.ledger.resultOf({ id, tool }) ?? '', MAX_REPORTED_LENGTH);
    const detail = args && args !== '{}' ? ` with ${args}` : '';
    session.state.notices.push(
      `Before you were interrupted, you called ${tool}${detail}. Its result: ${result}`,
    );
  }
}
