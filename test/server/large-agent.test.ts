import { join } from 'node:path';
import Sqlite from 'libsql';
import { expect, test } from 'vitest';
import { failure, publishedSkill, publishText, refs, useRegistry } from './helpers.js';

const registry = useRegistry();

/** Copies one published skill in SQL, since a commit for each would take minutes. */
function copyOnlySkill(count: number) {
  const sqlite = new Sqlite(join(registry.dataDir, 'skillcue.db'));
  const numbers = `with recursive copies (n) as (select 1 union all select n + 1 from copies where n < ${count})`;
  sqlite.exec(`
    ${numbers} insert into resources select 's' || n, organization_id, kind, 's' || n, 's' || n, 'v' || n, 'v' || n,
      granted_tools, etag, -n, created_at, updated_at, null, null from copies, resources;
    ${numbers} insert into versions select 'v' || n, 's' || n, number, 's' || n, digest, note, created_by, created_at,
      activated_revision, 0, null, null, summary, body from copies, versions`);
  sqlite.close();
  return Array.from({ length: count }, (_, index) => ({ skill_id: `s${index + 1}` }));
}

test('an agent holds 20,000 skills, and no more', async () => {
  const { agents } = registry.admin;
  const extra = await publishedSkill(registry.admin);
  const skills = copyOnlySkill(20_000);
  const { id } = await agents.create({ name: 'library' });
  expect((await agents.addSkills(id, { skills, publish: true })).rebuild.skills).toHaveLength(20_000);
  expect((await failure(agents.addSkills(id, { skills: refs(extra) }))).detail).toMatch(/^skills .*20000/);

  const worker = registry.client({ cacheDir: join(registry.dir, 'cache') });
  const library = await worker.agent('library');
  await publishText(registry.admin, 's12345', 'Corrected.');
  await worker.refresh();
  expect(await library.conversation().step().call('skill', { name: 's12345' })).toContain('Corrected.');

  await agents.updateDraft(id, { skills: [] });
  await agents.publish(id);
  expect((await agents.rollback(id)).rebuild.skills).toHaveLength(20_000);
}, 180_000);
