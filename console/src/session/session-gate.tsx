import { type ReactNode, useEffect, useState } from 'react';
import { keyRoutes } from '#protocol/routes/access-routes';
import { useApi } from '../api/queries';
import logo from '../shell/logo.svg';
import { Dialog } from '../ui/dialog';
import { Notice } from '../ui/notice';
import { ErrorState, Loading } from '../ui/states';
import { IdentityContext } from './identity';
import { sessionEnded } from './session-ended';
import { signIn, takeToken } from './sign-in';
import { SignInForm } from './sign-in-form';

/** Shows its children once signed in. If the sign-in ends they stay, under a dialog, so that no work is lost. */
export function SessionGate({ children }: { children: ReactNode }) {
  const link = useSignInLink();
  const me = useApi(keyRoutes.me, {}, { enabled: link.isSettled });
  const ended = sessionEnded.useValue();

  if (me.data) {
    return (
      <IdentityContext key={me.data.organization.id} value={me.data}>
        {children}
        {ended && (
          <Dialog title="Sign in again">
            <p>Your sign-in has ended. What you were working on is still here.</p>
            <SignInForm />
          </Dialog>
        )}
      </IdentityContext>
    );
  }
  return (
    <main className="sign-in">
      {ended ? (
        <div className="stack">
          <img src={logo} alt="" width={40} height={40} />
          <h1>Sign in to Skillcue</h1>
          {link.error && <Notice tone="warning">{link.error.message}</Notice>}
          <SignInForm />
        </div>
      ) : me.error && !me.isFetching ? (
        <ErrorState error={me.error} onRetry={me.refetch} />
      ) : (
        <Loading />
      )}
    </main>
  );
}

function useSignInLink() {
  const [link, setLink] = useState<{ isSettled: boolean; error?: Error }>({ isSettled: false });
  useEffect(() => {
    async function redeem() {
      const token = takeToken();
      const error = token ? await signIn({ token }).catch((refusal: Error) => refusal) : undefined;
      setLink({ isSettled: true, error: error ?? undefined });
    }
    void redeem();
    // A link pasted into an open tab changes only the fragment.
    addEventListener('hashchange', redeem);
    return () => removeEventListener('hashchange', redeem);
  }, []);
  return link;
}
