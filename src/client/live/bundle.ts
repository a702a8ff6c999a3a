import type { Manifest } from '../../protocol/manifest.js';
import type { FileEntry } from '../../protocol/skill-files.js';
import type { SkillVersion } from '../../protocol/skills.js';
import type { Position, SkillEntry } from '../../protocol/sync.js';

/** A version with its text files, by SHA-256. */
export interface WholeVersion {
  readonly version: SkillVersion;
  readonly texts: ReadonlyMap<string, string>;
}

/** A snapshot with all that a turn can need. */
export interface Bundle extends Manifest, Position {
  /** By version id. */
  readonly versions: ReadonlyMap<string, WholeVersion>;
}

/** A version as a worker ran it: the entry has the grants of that time. */
export interface Served {
  readonly entry: SkillEntry;
  readonly whole: WholeVersion;
}

/** By skill id: what a worker runs in place of a version that it cannot. */
export type LastGood = ReadonlyMap<string, Served>;

export function textFilesOf(version: SkillVersion): FileEntry[] {
  return version.files.filter((file) => !file.binary);
}

/** Undefined if `texts` lacks one of its files. */
export function withTexts(
  version: SkillVersion,
  texts: ReadonlyMap<string, string>,
): WholeVersion | undefined {
  const own = new Map<string, string>();
  for (const { sha256 } of textFilesOf(version)) {
    const text = texts.get(sha256);
    if (text === undefined) return undefined;
    own.set(sha256, text);
  }
  return { version, texts: own };
}
