import { mayBeRequest } from '../search/language/words.js';
import { MAX_QUERY_LENGTH, type Ranking } from '../search/skill-index.js';
import { clip } from '../text/clip.js';
import { loadSkill } from './loading.js';
import type { Session } from './session.js';
import { SHORTLIST_LENGTH, setShortlist } from './shortlist.js';

/** A loaded skill stays, and is paid for on every later step. */
const MAX_PRELOADS = 3;
const NOTHING: Ranking = { ranked: [] };

/** Whether the user's words change what this conversation's model is sent. */
export function routes(session: Session): boolean {
  return mayPreload(session) || !session.definition.catalog.fits();
}

/** Preloads the skill that the user's words clearly call for and, past the catalog's budget, shortlists. */
export async function route(session: Session, userText: string): Promise<void> {
  const { definition } = session;
  session.latestWords = clip(userText, MAX_QUERY_LENGTH);
  if (!routes(session)) return;
  const { ranked, clear } = await rankFor(session, session.latestWords);
  // A handoff or another turn may have come during the search.
  if (session.definition !== definition) return;
  if (clear && mayPreload(session)) loadSkill(session, clear, 'preload');
  if (!definition.catalog.fits())
    setShortlist(
      session,
      ranked.map(({ skill }) => skill),
    );
}

export async function rankFor(session: Session, userText: string): Promise<Ranking> {
  const { index } = session.definition;
  if (mayBeRequest(userText)) {
    return index.rank(userText, {
      limit: SHORTLIST_LENGTH,
      onError: (error) => session.emit({ type: 'error', error }),
    });
  }
  // A greeting is time in hand before the first request.
  index.warm();
  return NOTHING;
}

function mayPreload({ definition, state }: Session): boolean {
  return (
    definition.settings.preload &&
    state.loaded.filter(({ cause }) => cause === 'preload').length < MAX_PRELOADS
  );
}
