import { isBlank } from '../whitespace.js';
import { matchQuoted, readQuoted } from './read-text.js';

// Lists that people type on one line, and that YAML would refuse or misread.

const SEPARATOR = /^\s*(?:[,;]\s*)?(?:(?:and|or)\s+)?/;
const GAP = /^(?:[\s,]|#\s.*)*/;
const BARE_ITEM = /^(?:[^[\]{},#]|#\S)+/;

/** The items of `"a", "b" or "c"`; `undefined` unless the text is two or more quotations and nothing else. */
export function splitQuotedSeries(text: string): string[] | undefined {
  const items: string[] = [];
  for (let rest = text; !/^(?:\.|#\s.*)?$/.test(rest); ) {
    const quotation = firstQuotation(rest);
    if (!quotation) return undefined;
    items.push(quotation.text);
    rest = rest.slice(quotation.length).replace(SEPARATOR, '');
  }
  return items.length > 1 ? items.filter((item) => !isBlank(item)) : undefined;
}

/** The items of `[Order #1, 'It's late']`; `undefined` unless the text is one flat list in brackets. */
export function splitBracketed(text: string): string[] | undefined {
  if (!text.startsWith('[')) return undefined;
  const items: string[] = [];
  let rest = text.slice(1).replace(GAP, '');
  while (!rest.startsWith(']')) {
    const quotation = firstQuotation(rest);
    const isQuoted = quotation && /^\s*(?:[,\]]|#\s)/.test(rest.slice(quotation.length));
    // Such a comma may or may not end the item.
    if (!isQuoted && quotation?.text.includes(',')) return undefined;
    const item = isQuoted ? quotation : firstBareItem(rest);
    if (!item) return undefined;
    items.push(item.text);
    rest = rest.slice(item.length).replace(GAP, '');
  }
  return rest.slice(1).replace(GAP, '') === '' ? items.filter((item) => !isBlank(item)) : undefined;
}

interface Item {
  readonly text: string;
  /** As typed. */
  readonly length: number;
}

function firstBareItem(text: string): Item | undefined {
  const typed = BARE_ITEM.exec(text)?.[0];
  return typed ? { text: typed.trim().replace(/\s+/g, ' '), length: typed.length } : undefined;
}

function firstQuotation(text: string): Item | undefined {
  const straight = text.startsWith("'") ? matchApostrophes(text) : matchQuoted(text);
  if (straight) return { text: readQuoted(straight), length: straight.length };
  const curly = /^“[^“”]*”|^‘[^‘\n]*?’(?!\p{L})/u.exec(text)?.[0];
  return curly ? { text: curly.slice(1, -1), length: curly.length } : undefined;
}

/** Single quotes, which may hold an apostrophe as in `'It's late'`. */
function matchApostrophes(text: string): string | undefined {
  return /^'[^']*(?:(?:''|'(?=\p{L}))[^']*)*'/u.exec(text)?.[0];
}
