import { useState } from 'react';
import { count } from '../ui/format';
import type { OpenApi, Schema } from './openapi';
import { limitsOf, objectsIn, typeOf } from './schemas';

interface FieldsProps {
  api: OpenApi;
  schema: Schema;
  /** A request marks what it requires, and an answer what it may leave out. */
  marks: 'required' | 'optional';
}

export function Fields({ api, schema, marks }: FieldsProps) {
  return objectsIn(api, schema).map(({ properties = {}, required = [] }) => (
    <ul key={JSON.stringify(properties)} className="api-fields">
      {Object.entries(properties).map(([name, field]) => (
        <li key={name}>
          <p className="api-field">
            <code>
              <strong>{name}</strong>
            </code>
            <code className="muted">{typeOf(field)}</code>
            {required.includes(name) === (marks === 'required') && (
              <span className={marks === 'required' ? 'warning-text' : 'muted'}>{marks}</span>
            )}
            <span className="muted">{limitsOf(field)}</span>
          </p>
          {field.description && <p>{field.description}</p>}
          <Nested api={api} schema={field} marks={marks} />
        </li>
      ))}
    </ul>
  ));
}

/** Drawn only once opened, so that a schema may refer to itself. */
function Nested(props: FieldsProps) {
  const [isOpen, setOpen] = useState(false);
  const objects = objectsIn(props.api, props.schema);
  const fields = Object.keys(objects[0]?.properties ?? {}).length;
  if (fields === 0) return null;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="muted">
        {objects.length > 1 ? count(objects.length, 'shape') : count(fields, 'field')}
      </summary>
      {isOpen && <Fields {...props} />}
    </details>
  );
}
