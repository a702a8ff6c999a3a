const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export const PERIODS = [
  { value: '24h', label: '24 hours', interval: 'hour', length: 24 },
  { value: '7d', label: '7 days', interval: 'day', length: 7 },
  { value: '30d', label: '30 days', interval: 'day', length: 30 },
  { value: '90d', label: '90 days', interval: 'day', length: 90 },
] as const;

export type Period = ReturnType<typeof periodOf>;

/** Whole hours, or whole days in UTC as the registry counts them, up to the one that is under way. */
export function periodOf(value: string) {
  const { interval, length, label } = PERIODS.find((period) => period.value === value) ?? PERIODS[2];
  const stepMs = interval === 'hour' ? HOUR_MS : DAY_MS;
  const startMs = (Math.floor(Date.now() / stepMs) - length + 1) * stepMs;
  const format = new Intl.DateTimeFormat(
    undefined,
    interval === 'hour' ? { timeStyle: 'short' } : { month: 'short', day: 'numeric', timeZone: 'UTC' },
  );
  return {
    label,
    interval,
    from: new Date(startMs).toISOString(),
    /** One for each bar. */
    labels: Array.from({ length }, (_, index) => format.format(startMs + index * stepMs)),
    /** The bar that a time falls in. The last one takes what a registry whose clock is ahead reports. */
    indexOf: (time: string) => Math.min(length - 1, Math.floor((Date.parse(time) - startMs) / stepMs)),
  };
}
