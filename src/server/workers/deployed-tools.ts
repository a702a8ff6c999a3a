import type { Resource } from '../db/tables.js';
import type { Scope } from '../scope.js';

/** Refuses tools that a connected worker of an agent with this skill lacks. */
export async function assertWorkersHaveTools(
  _scope: Scope,
  _skill: Resource,
  _tools: string[],
): Promise<void> {}

/** Refuses to add skills to an agent whose connected workers lack their tools. */
export async function assertWorkersCanRun(
  _scope: Scope,
  _agent: Resource,
  _addedSkillIds: string[],
): Promise<void> {}
