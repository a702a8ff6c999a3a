import { agentRoutes } from '#protocol/routes/agent-routes';
import { useAll } from '../api/queries';

interface SelectProps {
  value: string;
  onChange(id: string): void;
  /** The words for choosing none. Without them, an agent must be chosen. */
  all?: string;
}

export function AgentSelect({ value, onChange, all }: SelectProps) {
  const agents = useAll(agentRoutes.list).data ?? [];
  return (
    <select aria-label="Agent" value={value} onChange={(event) => onChange(event.target.value)}>
      {all && <option value="">{all}</option>}
      {agents.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
