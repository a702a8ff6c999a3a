import { countCodePoints, SKILL_LIMITS } from '../../core/skills/skill-limits.js';
import type { Tagged } from '../../protocol/routes/route.js';
import type { SavedSkill, SkillRecord, SkillSummary, SkillVersion } from '../../protocol/skills.js';
import type { Resource } from '../db/tables.js';
import { type Scope, seesDrafts } from '../scope.js';
import type { Activation } from '../versioning/activation.js';
import { viewRecord, viewSummary, viewVersion } from '../versioning/versions.js';
import { grantedTools, unlockedTools } from './tool-grants.js';

export async function viewSkill(scope: Scope, skill: Resource): Promise<Tagged<SkillRecord>> {
  const record = await viewRecord(scope, skill, viewVersion<SkillVersion>);
  return { ...record, granted_tools: visibleGrants(scope, skill, record.latest), etag: skill.etag };
}

export async function viewSkillRow(scope: Scope, skill: Resource): Promise<SkillSummary> {
  const record = await viewRecord(scope, skill, viewSummary<SkillSummary['latest']>);
  return { ...record, granted_tools: visibleGrants(scope, skill, record.latest) };
}

export async function viewSavedSkill(scope: Scope, saved: Activation): Promise<Tagged<SavedSkill>> {
  const skill = await viewSkill(scope, saved.resource);
  const length = countCodePoints(skill.latest.description);
  const { descriptionWarningLength } = SKILL_LIMITS;
  const warnings = [...saved.warnings];
  if (length > descriptionWarningLength) {
    const message = `The description has ${length} characters. The model reads it on every step: keep it within ${descriptionWarningLength}.`;
    warnings.push({ code: 'long_description', message });
  }
  return { ...skill, warnings };
}

/** A grant for a tool that only an unpublished version asks for is part of that draft. */
function visibleGrants(scope: Scope, skill: Resource, seen: { tools: string[] }): string[] {
  return seesDrafts(scope) ? grantedTools(skill) : unlockedTools(skill, seen.tools);
}
