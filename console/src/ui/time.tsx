import { createStore } from './store';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const RELATIVE_FOR_MS = 30 * 86_400_000;

const relative = new Intl.RelativeTimeFormat('en');
const tick = createStore(0);
setInterval(() => tick.set(tick.get() + 1), 30_000);

/** "5 minutes ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  tick.useValue();
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {describe(date)}
    </time>
  );
}

function describe(date: Date): string {
  const ahead = date.getTime() - Date.now();
  if (Math.abs(ahead) > RELATIVE_FOR_MS) return date.toLocaleDateString(undefined, { dateStyle: 'medium' });
  const unit = UNITS.find(([, ms]) => Math.abs(ahead) >= ms);
  return unit ? relative.format(Math.trunc(ahead / unit[1]), unit[0]) : 'just now';
}
