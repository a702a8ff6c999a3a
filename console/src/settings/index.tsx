import { checkRoutes } from '#protocol/routes/check-routes';
import { call } from '../api/call';
import { useAction, useApi } from '../api/queries';
import { useCan } from '../session/identity';
import { ErrorNotice } from '../ui/notice';
import { Page, Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { toast } from '../ui/toast';

export default function Settings() {
  const isAdmin = useCan(checkRoutes.updateSettings);
  const settings = useApi(checkRoutes.settings);
  const update = useAction(
    async (required: boolean) => {
      await call(checkRoutes.updateSettings, { body: { required } });
      await settings.refetch();
    },
    {
      onSuccess: (_, required) =>
        toast(required ? 'Checks are now required.' : 'Checks are now advice only.'),
    },
  );
  return (
    <Page title="Settings">
      <div className="narrow">
        <Section title="Publishing">
          <Loaded query={settings}>
            {({ required }) => (
              <label className="card choice">
                <input
                  type="checkbox"
                  disabled={!isAdmin}
                  checked={update.isPending ? update.variables : required}
                  onChange={(event) => update.mutate(event.target.checked)}
                />
                <span className="stack tight">
                  <strong>Require the checks to pass</strong>
                  <span className="muted">
                    Nobody can publish a version in which the checks find an error, from here, the command
                    line or the API. Warnings never stop a publish, and a rollback never waits.
                  </span>
                </span>
              </label>
            )}
          </Loaded>
          {!isAdmin && <p className="muted small">Only an admin can change this.</p>}
          <ErrorNotice error={update.error} />
        </Section>
      </div>
    </Page>
  );
}
