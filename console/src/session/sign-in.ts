import { sessionRoutes } from '#protocol/routes/session-routes';
import { CONSOLE_PATH } from '#protocol/sessions';
import { call } from '../api/call';
import { queryClient } from '../api/queries';
import { sessionEnded } from './session-ended';

export async function signIn(body: { key: string } | { token: string }): Promise<void> {
  await call(sessionRoutes.signIn, { body });
  // Reads that left without the new cookie would come back as 401s.
  await queryClient.cancelQueries();
  sessionEnded.set(false);
  void queryClient.invalidateQueries();
}

export async function signOut(): Promise<void> {
  await call(sessionRoutes.signOut);
  location.assign(`${CONSOLE_PATH}/`);
}

/** Takes a sign-in link's token out of the address bar and the browser's history. */
export function takeToken(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get('sign-in');
  if (token === null) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  return token;
}
