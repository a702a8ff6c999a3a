import type { CompiledSkill } from '../skills/compile-skill.js';
import { readText, sizeInBytes } from '../skills/skill-file.js';
import { type Candidate, type Finding, MAX_NAMED } from './finding.js';

const TEXT = /\.(?:md|markdown|txt|csv|tsv|json|ya?ml|html?|xml)$/i;
const DOCUMENT = /\.(?:pdf|docx?|xlsx?|odt|ods)$/i;

/** Files that are meant to be read, and of which `skill_read` would give only the size. */
export async function checkReadable({ live, next }: Candidate): Promise<Finding[]> {
  const old = live ? await unreadable(live) : [];
  return (await unreadable(next)).slice(0, MAX_NAMED).map((path) => ({
    code: 'file_not_text',
    severity: 'warning',
    isNew: !old.includes(path),
    skill: next.name,
    message: `The file \`${path}\` of \`${next.name}\` is not UTF-8 text, so the model cannot read it.`,
    advice: TEXT.test(path)
      ? 'Save it again with UTF-8 as its encoding. In Excel, choose "CSV UTF-8".'
      : 'If the model should know what it says, add its words as a .md or .txt file.',
  }));
}

async function unreadable({ files, instructions }: CompiledSkill): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, file] of files) {
    const isMentioned = () => instructions.includes(path.replace(/^.*\//, ''));
    if (sizeInBytes(file) === 0 || !(TEXT.test(path) || (DOCUMENT.test(path) && isMentioned()))) continue;
    const isKnownText = typeof file === 'object' && 'binary' in file && file.binary === false;
    if (!isKnownText && (await readText(file)) === undefined) paths.push(path);
  }
  return paths;
}
