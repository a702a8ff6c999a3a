import './api-reference.css';
import { ChevronRight, Download, SearchX } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { serviceRoutes } from '#protocol/routes/service-routes';
import { useApi } from '../api/queries';
import type { Tone } from '../ui/badge';
import { SearchBox } from '../ui/field';
import { useParam } from '../ui/hooks';
import { Page, Section } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Fields } from './fields';
import { findOperations, type OpenApi, type Operation } from './openapi';
import { OperationDetails } from './operation-details';

const TONES: Record<string, Tone> = { GET: 'accent', POST: 'success', DELETE: 'danger' };

export default function ApiReference() {
  const query = useApi(serviceRoutes.openapi);
  const [search, setSearch] = useParam('q', '');
  return (
    <Page
      title="API reference"
      intro={
        <>
          Whatever the console does, a program can do. Send a key as <code>Authorization: Bearer …</code>, and
          bodies as JSON.
        </>
      }
      actions={
        <a className="button" href={serviceRoutes.openapi.path} download>
          <Download /> OpenAPI document
        </a>
      }
    >
      <div className="row">
        <SearchBox label="Search routes" value={search} onChange={setSearch} />
      </div>
      <Loaded query={query}>
        {(document) => <Topics api={document as unknown as OpenApi} search={search} />}
      </Loaded>
    </Page>
  );
}

function Topics({ api, search }: { api: OpenApi; search: string }) {
  const topics = findOperations(api, search);
  if (topics.length === 0) return <Empty icon={SearchX} title="No route matches" />;
  return (
    <>
      {topics.map(([topic, operations]) => (
        <Section key={topic} title={topic}>
          <ul className="api-routes">
            {operations.map((operation) => (
              <OperationRow key={operation.method + operation.path} api={api} operation={operation} />
            ))}
          </ul>
        </Section>
      ))}
      {!search && (
        <Section title="Errors" hint="Every route refuses with this body, as application/problem+json.">
          <Fields api={api} schema={{ $ref: 'Problem' }} marks="optional" />
        </Section>
      )}
    </>
  );
}

function OperationRow({ api, operation }: { api: OpenApi; operation: Operation }) {
  const { method, path, summary } = operation;
  const [opened, open] = useParam('route', '');
  const isOpen = opened === `${method} ${path}`;
  const ref = useRef<HTMLButtonElement>(null);
  // For a link to it, and for when the route that it closes was above it.
  useEffect(() => {
    if (isOpen) ref.current?.parentElement?.scrollIntoView({ block: 'nearest' });
    if (isOpen) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  return (
    <li>
      <button
        ref={ref}
        type="button"
        className="api-route"
        aria-expanded={isOpen}
        onClick={() => open(isOpen ? '' : `${method} ${path}`)}
      >
        <code className={`api-method tone-${TONES[method] ?? 'warning'}`}>{method}</code> <code>{path}</code>{' '}
        <span className="muted small">{summary}</span>
        <ChevronRight />
      </button>
      {isOpen && <OperationDetails api={api} operation={operation} />}
    </li>
  );
}
