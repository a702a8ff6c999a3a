export const figure = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
export const whole = (value) => Math.round(value).toLocaleString('en-US');
export const duration = (ms) => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);
export const megabytes = (bytes) => `${whole(bytes / 1e6)} MB`;

/** The figure, or why there is none. */
export function cell(figures, key, format) {
  return figures[key] === undefined ? (figures.stopped ?? 'none') : format(figures[key]);
}

export function table(head, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [line(head), `${'|---'.repeat(head.length)}|`, ...rows.map(line)].join('\n');
}
