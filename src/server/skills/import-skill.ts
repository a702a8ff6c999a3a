import { describeAmbiguity } from '../../protocol/problems.js';
import type { Tagged } from '../../protocol/routes/route.js';
import type { ImportedSkill, ImportInput } from '../../protocol/skills.js';
import type { Change } from '../audit/change.js';
import type { Resource, Tables } from '../db/tables.js';
import { quote, Refusal } from '../refusal.js';
import { requireRole } from '../scope.js';
import { createResource, describeDeletion, selectNamed, selectResources } from '../versioning/resources.js';
import { describeRollback, findRolledBackText } from '../versioning/rolled-back-text.js';
import { activeVersion, digestOf, loadVersion, selectVersions } from '../versioning/versions.js';
import { publishSkill } from './publish-skill.js';
import { saveSkill, skillContent } from './save-skill.js';
import { viewActivatedSkill } from './skill-views.js';
import { grantedTools } from './tool-grants.js';

type LastImport = Tables['skill_imports'];

/** The registry remembers each import, so that a job with no state of its own never undoes a person's work. */
export async function importSkill(change: Change, input: ImportInput): Promise<Tagged<ImportedSkill>> {
  if (input.publish) requireRole(change.caller, 'publisher', 'Publishing');
  const content = await skillContent(change, input);
  const digest = digestOf(content);
  const found = await findTarget(change, input.name);
  const last = found && (await lastImport(change, found));
  if (found && !input.force) {
    const conflict = await findConflict(change, found, last, input, digest);
    if (conflict) {
      const detail = `${conflict} Bring the source in line with the registry, or import with force.`;
      throw new Refusal('import_conflict', detail, { ids: [found.id] });
    }
  }

  const before = found && !found.deleted_at ? found : await createResource(change, 'skill', input.name);
  const unchanged =
    before === found && (await loadVersion(change, before.latest_version_id)).digest === digest;
  // An unchanged skill is not saved at all: an admin's save would bring back a revoked grant.
  const saved = unchanged ? before : await saveSkill(change, before, content, { ...input, imported: true });
  const result = input.publish ? await publishSkill(change, saved, input) : { resource: saved, warnings: [] };
  const published = result.resource.active_version_id !== before.active_version_id;

  const undone = await rollbackOfText(change, result.resource, digest);
  if (undone) {
    result.warnings.push({
      code: 'rolled_back_text',
      message: `This text is not live: ${describeRollback(undone)}.`,
    });
  }
  // Repeating rolled-back text must not count as having seen the rollback.
  const settlesRollback = !undone && (await rollbackSince(change, saved, last));
  if (!unchanged || last?.digest !== digest || settlesRollback) await rememberImport(change, saved, digest);

  const newly_granted = grantedTools(saved).filter((tool) => !grantedTools(before).includes(tool));
  const outcome = before !== found ? 'created' : unchanged ? 'unchanged' : 'updated';
  return { ...(await viewActivatedSkill(change, result)), outcome, published, newly_granted };
}

/** The skill that has the name or, failing that, the one last imported under it, even if renamed or deleted. */
async function findTarget(change: Change, name: string): Promise<Resource | undefined> {
  const named = await selectNamed(change, 'skill', name).where('deleted_at', 'is', null).execute();
  const ids = named.map((skill) => skill.id);
  if (ids.length > 1) throw new Refusal('ambiguous_name', describeAmbiguity(name, ids), { ids });
  const importedId = change.db
    .selectFrom('skill_imports')
    .select('skill_id')
    .where((row) => row.and({ organization_id: change.caller.organizationId, name }));
  return named[0] ?? selectResources(change, 'skill').where('id', '=', importedId).executeTakeFirst();
}

async function findConflict(
  change: Change,
  skill: Resource,
  last: LastImport | undefined,
  { name, publish }: ImportInput,
  digest: string,
): Promise<string | undefined> {
  if (skill.deleted_at) return describeDeletion(skill);
  const title = `The skill ${quote(name)}`;
  const latest = await loadVersion(change, skill.latest_version_id);
  if (latest.digest !== digest) {
    const save = `${latest.created_by} saved version ${latest.number} at ${latest.created_at}`;
    if (latest.name !== name)
      return `${title} was renamed to ${quote(latest.name)} in the registry: ${save}.`;
    if (!last) return `${title} was never imported, and differs from the registry's: ${save}.`;
    if (latest.digest !== last.digest) return `${title} was edited since its last import: ${save}.`;
    const rollback = await rollbackSince(change, skill, last);
    if (rollback && (await activeVersion(change, skill))?.digest !== digest) {
      return `${title} was rolled back since its last import: ${describeRollback(rollback)}.`;
    }
  }
  const undone = publish && (await rollbackOfText(change, skill, digest));
  return undone
    ? `${title} would go live again with text that was rolled back: ${describeRollback(undone)}.`
    : undefined;
}

function rollbackSince(change: Change, skill: Resource, last: LastImport | undefined) {
  return selectVersions(change, skill)
    .whereRef('rolled_back_revision', '>', 'activated_revision')
    .orderBy('rolled_back_revision', 'desc')
    .where('rolled_back_revision', '>', last?.revision ?? 0)
    .executeTakeFirst();
}

function lastImport({ db }: Change, skill: Resource): Promise<LastImport | undefined> {
  return db
    .selectFrom('skill_imports')
    .selectAll()
    .where('skill_id', '=', skill.id)
    .orderBy('revision', 'desc')
    .executeTakeFirst();
}

async function rememberImport(change: Change, skill: Resource, digest: string): Promise<void> {
  const revision = await change.record('skill.import', skill, { version_id: skill.latest_version_id });
  const mark = { skill_id: skill.id, digest, revision };
  await change.db
    .insertInto('skill_imports')
    .values({ organization_id: skill.organization_id, name: skill.name, ...mark })
    .onConflict((conflict) => conflict.columns(['organization_id', 'name']).doUpdateSet(mark))
    .execute();
}

async function rollbackOfText(change: Change, skill: Resource, digest: string) {
  return (await findRolledBackText(change, skill, { digest, field_digests: '{}' }))?.version;
}
