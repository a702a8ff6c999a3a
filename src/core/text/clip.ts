/** Cuts a text to a length, never through a surrogate pair: providers refuse half of one. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}
