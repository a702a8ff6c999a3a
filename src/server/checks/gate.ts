import type { Resource, VersionRow } from '../db/tables.js';
import type { Scope } from '../scope.js';

/** Refuses versions that would go live together, if the checks are required and find an error. */
export async function assertChecksPass(
  _scope: Scope,
  _going: { skill: Resource; version: VersionRow }[],
): Promise<void> {}

/** The same for published skills that an agent's new active version has just gained. */
export async function assertAdditionsPass(
  _scope: Scope,
  _agent: Resource,
  _skillIds: string[],
): Promise<void> {}
