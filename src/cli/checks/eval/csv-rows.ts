import { CsvError, type Info, parse } from 'csv-parse/sync';
import { isFilled } from '../../../core/values.js';
import { findColumn, findSkillColumns, namesColumn, namesMoreSkills, type Row } from './columns.js';
import { badFile } from './input-file.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_ABOVE_HEADER = 50;

/** The rows below the header, which is the first line that names both columns. */
export function csvRows(path: string, lines: readonly string[], warn: (message: string) => void): Row[] {
  const { at, delimiter, headings } = findHeader(path, lines);
  const queryAt = findColumn(headings, 'query', `${path}:${at + 1}`);
  const skillColumns = findSkillColumns(headings, `${path}:${at + 1}`);
  const width = headings.findLastIndex(isFilled) + 1;
  const rows: Row[] = [];
  for (const { cells, where } of records(path, lines, at + 1, delimiter)) {
    const query = cells[queryAt] ?? '';
    const labels = skillColumns.map((column) => cells[column] ?? '');
    const repeatsHeader = [queryAt, ...skillColumns].every(
      (column) => cells[column] === headings[column]?.trim(),
    );
    if (cells.slice(headings.length).some(isFilled) || (width <= 2 && cells.slice(width).some(isFilled))) {
      throw badFile(
        where,
        `This row has more cells than the header. Put quotes around a cell that holds ${JSON.stringify(delimiter)}.`,
      );
    }
    const isFence = cells.length === 1 && cells[0] === '```';
    const isRule = /^:?-+:?$/.test(query) && cells.every((cell) => /^[-:]*$/.test(cell));
    if (repeatsHeader || isFence || isRule || ![query, ...labels].some(isFilled)) continue;
    if (cells.length <= Math.min(...skillColumns))
      warn(`${where}: This row has no cell for a skill, so it counts as needing none.`);
    rows.push({ where, query, labels });
  }
  return rows;
}

function findHeader(path: string, lines: readonly string[]) {
  const declared = /^"?sep=(.)/i.exec(lines[0] ?? '')?.[1];
  for (const [at, line] of lines.slice(0, MAX_LINES_ABOVE_HEADER).entries()) {
    for (const delimiter of declared ? [declared] : DELIMITERS) {
      const [headings = []] = parse(line, { ...dialect(delimiter), skip_records_with_error: true });
      const has = (column: 'query' | 'skills') => headings.some((heading) => namesColumn(heading, column));
      if (has('query') && (has('skills') || headings.some(namesMoreSkills)))
        return { at, delimiter, headings };
    }
  }
  throw badFile(path, 'No header row names both columns. Start the table with "query,skills".');
}

function dialect(delimiter: string) {
  return { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ltrim: true };
}

function records(path: string, lines: readonly string[], skipped: number, delimiter: string) {
  const found: { cells: string[]; where: string }[] = [];
  let line = skipped + 1;
  const keep = (cells: string[], info: Info): null => {
    found.push({ cells: cells.map((cell) => cell.trim()), where: `${path}:${line}` });
    line = skipped + info.lines + 1;
    return null;
  };
  try {
    parse(lines.slice(skipped).join('\n'), { ...dialect(delimiter), on_record: keep });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw badFile(
      `${path}:${line}`,
      'A quote in this row is not closed. Inside a quoted cell, write " as "".',
    );
  }
  return found;
}
