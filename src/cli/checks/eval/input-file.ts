import { readFile, stat } from 'node:fs/promises';
import { SkillcueError } from '../../../core/errors.js';
import { isRecord, parseJson } from '../../../core/values.js';

const MAX_FILE_MIB = 128;

export function badFile(where: string, problem: string): SkillcueError {
  return new SkillcueError('invalid_eval_file', `${where}: ${problem}`);
}

/** The file's lines. A spreadsheet's "Unicode text" is UTF-16 with a byte order mark. */
export async function readLines(path: string): Promise<string[]> {
  const facts = await stat(path);
  if (facts.isDirectory()) throw badFile(path, 'It is a folder. Name the file of requests first.');
  if (facts.size > MAX_FILE_MIB * 2 ** 20)
    throw badFile(path, `It is over the limit of ${MAX_FILE_MIB} MiB.`);
  const bytes = await readFile(path);
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text.split(/\r*\n|\r/);
  } catch {
    // Refused below, like any other file that is not text.
  }
  throw badFile(path, 'It is not UTF-8 text. From a spreadsheet, save it as "CSV UTF-8".');
}

export function* jsonLines(path: string, lines: readonly string[]) {
  for (const [index, text] of lines.entries()) {
    if (text.trim() === '') continue;
    const where = `${path}:${index + 1}`;
    const record = parseJson(text.trim());
    if (!isRecord(record)) throw badFile(where, 'This is not a JSON object. Write one whole object a line.');
    yield { where, record };
  }
}
