import type { Skill } from '../../core/skills/skill.js';
import type { SkillVersion } from '../../protocol/skills.js';

export type SkillFields = Omit<SkillVersion, 'id' | 'number' | 'note' | 'created_by' | 'created_at'>;

/** A version as the core's skill, with all the tools that it asks for. */
export function asSkill(version: SkillFields, readFile: (sha256: string) => Promise<Uint8Array>): Skill {
  const { name, description, instructions, tools, examples, counter_examples, metadata } = version;
  const files = Object.fromEntries(
    version.files.map(({ path, sha256, size, binary }) => [
      path,
      { size, binary, read: () => readFile(sha256) },
    ]),
  );
  return {
    name,
    description,
    instructions,
    tools,
    examples,
    counterExamples: counter_examples,
    metadata,
    files,
  };
}
