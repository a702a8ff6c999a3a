import { CST, type Document, isCollection, isMap, Lexer, Parser, parseDocument, visit } from 'yaml';
import { FOLDER_LIMITS } from '../folder-limits.js';

/** Parses a well-formed YAML list or map within the limits. Its aliases are never expanded. */
export function parseCollection(source: string): Document | undefined {
  if (source.length > FOLDER_LIMITS.collectionLength || !isShallowAndSelfContained(source)) return undefined;
  // The library's own check for repeated keys is quadratic.
  const document = parseDocument(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const isWellFormed = document.errors.length === 0 && !repeatsKey(document);
  return isWellFormed && isCollection(document.contents) ? document : undefined;
}

/** Respells `{ a: 1, b: 2 }` with a field on each line; `undefined` for anything else. */
export function flowMapToBlock(lines: readonly string[]): string[] | undefined {
  const source = lines.join('\n').trim();
  const document = source.startsWith('{') ? parseCollection(source) : undefined;
  if (!document || !isMap(document.contents)) return undefined;
  if (document.contents.items.length === 0) return [];
  document.contents.flow = false;
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).split('\n');
}

function repeatsKey(document: Document): boolean {
  let repeats = false;
  visit(document, {
    Map(_, { items }) {
      repeats ||= new Set(items.map(({ key }) => String(key))).size < items.length;
    },
  });
  return repeats;
}

/** Watches the parser's stack, so that deep nesting is dropped before anything recurses into it. */
function isShallowAndSelfContained(source: string): boolean {
  const parser = new Parser();
  const anchors = new Set<string>();
  let previous = '';
  for (const lexeme of new Lexer().lex(source)) {
    const type = previous === CST.SCALAR ? 'scalar' : CST.tokenType(lexeme);
    previous = lexeme;
    if (type === 'doc-start' || type === 'doc-end') return false;
    if (type === 'anchor') anchors.add(lexeme.slice(1));
    if (type === 'alias' && !anchors.has(lexeme.slice(1))) return false;
    for (const token of parser.next(lexeme)) if (token.type === 'error') return false;
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > FOLDER_LIMITS.collectionDepth + 2) return false;
  }
  return true;
}
