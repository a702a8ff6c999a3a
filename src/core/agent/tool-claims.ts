import { SkillcueError } from '../errors.js';
import { RESERVED_TOOL_NAMES } from '../names.js';
import type { CompiledTool } from '../tools/compile-tool.js';

/** Who has taken each tool name, so that a collision can name both sides. */
export class ToolClaims {
  readonly #owners: Map<string, string>;

  constructor(owners?: ReadonlyMap<string, string>) {
    this.#owners = new Map(owners);
  }

  copy(): ToolClaims {
    return new ToolClaims(this.#owners);
  }

  add(tool: CompiledTool, owner: string): CompiledTool {
    this.assertFree(tool.spec.name, owner);
    this.#owners.set(tool.spec.name, owner);
    return tool;
  }

  assertFree(name: string, owner: string): void {
    if (RESERVED_TOOL_NAMES.includes(name)) {
      throw new SkillcueError(
        'reserved_name',
        `Tool '${name}' in ${owner} has a reserved built-in tool name.`,
      );
    }
    const other = this.#owners.get(name);
    if (other === undefined) return;
    if (other === owner) throw new SkillcueError('tool_collision', `Tool '${name}' is in ${owner} twice.`);
    const advice = [owner, other].every((side) => side.startsWith("skill '"))
      ? 'To use a tool in more than one skill, put it in skillTools and list its name in each.'
      : 'Keep it in one place, or rename one.';
    throw new SkillcueError('tool_collision', `Tool '${name}' is in both ${other} and ${owner}. ${advice}`);
  }
}
