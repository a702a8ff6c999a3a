import { SkillcueError } from '../../core/errors.js';
import { createCatalog } from '../../core/skills/catalog.js';
import { type CompiledSkill, compileSkill } from '../../core/skills/compile-skill.js';
import type { Context } from '../command.js';
import { acceptableInput, isError, problemLines, readFolder } from '../folders/read-folder.js';
import { counted, nameList } from '../terminal/format.js';
import { EXIT, type Report } from '../terminal/terminal.js';

export async function check(
  { terminal }: Context,
  dir: string,
  options: { strict?: boolean },
): Promise<Report> {
  const { skills, problems } = await readFolder(dir);
  const compiled: CompiledSkill[] = [];
  for (const [index, skill] of skills.entries()) {
    try {
      compiled.push(compileSkill(skill, skill.path));
      await acceptableInput(skill);
    } catch (error) {
      if (!SkillcueError.isInstance(error)) throw error;
      problems.push({ severity: 'error', path: skill.path, message: `Cannot be imported: ${error.message}` });
    }
    terminal.progress('Checking', index + 1, skills.length);
  }

  const catalog = createCatalog(compiled, 'result');
  const tools = [...new Set(skills.flatMap((skill) => skill.tools))].sort();
  const errors = problems.filter(isError).length;
  const ok = (options.strict ? problems.length : errors) === 0;
  return {
    json: {
      ok,
      skills: skills.map(({ name, path, tools }) => ({ name, path, tools })),
      problems,
      catalog: { skills: catalog.skills.length, estimated_tokens: catalog.tokens() },
    },
    lines: [
      ...problemLines(problems),
      `${counted(skills.length, 'skill')} read: ${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}.`,
      ...(skills.length > 0
        ? [
            `Catalog: ${counted(catalog.skills.length, 'skill')}, an estimated ${counted(catalog.tokens(), 'token')} on every step.`,
          ]
        : []),
      ...(tools.length > 0 ? [`Tools that the agent's skillTools must have: ${nameList(tools)}.`] : []),
    ],
    exitCode: ok ? EXIT.ok : EXIT.failed,
  };
}
