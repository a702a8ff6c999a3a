import type { Skill, SkillFile } from '../../core/skills/skill.js';
import type { SkillVersion } from '../../protocol/skills.js';
import type { Snapshot } from '../../protocol/sync.js';
import type { Bundle } from './download.js';

type ReadFile = (sha256: string) => Promise<Uint8Array>;

/** Turns bundles into core's skills. An unchanged skill stays the same object, since core caches by identity. */
export class WorkerSkills {
  readonly #readFile: ReadFile;
  #built = new Map<string, Skill>();

  constructor(readFile: ReadFile) {
    this.#readFile = readFile;
  }

  of(bundle: Bundle): Skill[] {
    const previous = this.#built;
    this.#built = new Map();
    for (const entry of bundle.snapshot.skills) {
      const key = [entry.version_id, ...entry.tools].join(' ');
      this.#built.set(key, previous.get(key) ?? this.#build(entry, bundle));
    }
    return [...this.#built.values()];
  }

  #build(entry: Snapshot['skills'][number], { versions, texts }: Bundle): Skill {
    const version = versions.get(entry.version_id) as SkillVersion;
    const files = version.files.map(({ path, sha256, size, binary }): [string, SkillFile] => [
      path,
      binary ? binaryFile(size, sha256, this.#readFile) : (texts.get(sha256) as string),
    ]);
    return Object.freeze({
      id: entry.skill_id,
      version: version.number,
      name: version.name,
      description: version.description,
      instructions: version.instructions,
      tools: Object.freeze(entry.tools),
      examples: Object.freeze(version.examples),
      counterExamples: Object.freeze(version.counter_examples),
      metadata: Object.freeze(version.metadata),
      files: Object.freeze(Object.fromEntries(files)),
    });
  }
}

/** Built out here so that `read` does not keep a whole old bundle alive. */
function binaryFile(size: number, sha256: string, readFile: ReadFile): SkillFile {
  return Object.freeze({ size, binary: true, read: () => readFile(sha256) });
}
