import { useState } from 'react';
import { sharingRoutes } from '#protocol/routes/sharing-routes';
import type { Sharing } from '#protocol/sharing';
import { call } from '../../api/call';
import { useAction, useApi } from '../../api/queries';
import { useCan } from '../../session/identity';
import { Warnings } from '../../skills/publishing/warnings';
import { Badge } from '../../ui/badge';
import { Button, CopyButton } from '../../ui/button';
import { ConfirmDialog } from '../../ui/dialog';
import { Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { Time } from '../../ui/time';
import type { Agent, TabProps } from '../agent-fields';

export function SharingTab({ agent }: TabProps) {
  const query = useApi(sharingRoutes.get, { id: agent.id });
  return (
    <Loaded query={query}>
      {(sharing) => (
        <>
          <Section
            title="MCP"
            hint="MCP clients read this agent’s published skills here. They always need a key."
          >
            <Address path={sharing.mcp_path} />
          </Section>
          <PublicAccess agent={agent} sharing={sharing} />
        </>
      )}
    </Loaded>
  );
}

function PublicAccess({ agent: { id, name }, sharing }: { agent: Agent; sharing: Sharing }) {
  const canShare = useCan(sharingRoutes.set);
  const [isAsking, setAsking] = useState(false);
  return (
    <Section
      title="Public access"
      hint="Lets anyone install this agent’s published skills in their own tools. Only an admin changes it."
    >
      <p>
        {sharing.public && sharing.public_since ? (
          <>
            <Badge tone="warning">Public</Badge> {sharing.public_by} made it public{' '}
            <Time at={sharing.public_since} />.
          </>
        ) : (
          <>
            <Badge>Private</Badge> Only your organization’s keys can read its skills.
          </>
        )}
      </p>
      {sharing.public_path && <Address path={sharing.public_path} />}
      <Warnings of={sharing} />
      {canShare && (
        <div className="row">
          <Button onClick={() => setAsking(true)}>{sharing.public ? 'Make private…' : 'Make public…'}</Button>
        </div>
      )}
      {isAsking && (
        <ShareDialog id={id} name={name} isPublic={sharing.public} onClose={() => setAsking(false)} />
      )}
    </Section>
  );
}

function ShareDialog(props: { id: string; name: string; isPublic: boolean; onClose(): void }) {
  const { id, name, onClose } = props;
  // A colleague's change meanwhile must not turn the question around.
  const [opens] = useState(!props.isPublic);
  const change = useAction(() => call(sharingRoutes.set, { id, body: { public: opens } }), {
    onSuccess: onClose,
  });
  const word = opens ? 'public' : 'private';
  return (
    <ConfirmDialog
      danger={opens}
      title={`Make ${name} ${word}?`}
      confirm={`Make ${word}`}
      action={change}
      onClose={onClose}
    >
      <p>
        {opens
          ? 'Anyone who has the address can download its published skills and their files, with no key. That includes skills that you publish or attach later.'
          : 'The public address stops working. Copies that people have downloaded stay with them.'}
      </p>
    </ConfirmDialog>
  );
}

function Address({ path }: { path: string }) {
  const url = location.origin + path;
  return (
    <div className="code-block row">
      <pre className="grow address">{url}</pre>
      <CopyButton text={url} />
    </div>
  );
}
