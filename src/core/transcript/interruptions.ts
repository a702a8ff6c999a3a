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
  for (const call of interrupted.filter(({ id }) => !answered.has(id))) {
    const result = clip(session.ledger.resultOf(call) ?? '', MAX_REPORTED_LENGTH);
    session.state.notices.push(`Before you were interrupted, you called ${call.tool}. Its result: ${result}`);
  }
}
