import { clip } from '../../core/text/clip.js';
import { escapeLine } from './escape.js';
import type { Line } from './terminal.js';

const MAX_NAMES = 20;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function nameList(names: readonly string[]): string {
  const rest = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return names.slice(0, MAX_NAMES).join(', ') + rest;
}

export function formatTime(timestamp: string): string {
  return `${timestamp.slice(0, 16).replace('T', ' ')} UTC`;
}

export function excerpt(text: string, length: number): string {
  return clip(text.replace(/\s+/g, ' ').trim(), length);
}

export function heading(text: string): Line[] {
  return ['', { text, style: 'bold' }];
}

export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(escapeLine));
  const widths = (cells[0] ?? []).map((_, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): Line[] {
  const [text = '', ...body] = columns([header, ...rows]);
  return [{ text, style: 'bold' }, ...body];
}
