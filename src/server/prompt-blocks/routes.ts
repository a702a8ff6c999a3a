import type { PromptBlockInput, PromptBlockVersion } from '../../protocol/prompt-blocks.js';
import { promptBlockRoutes } from '../../protocol/routes/prompt-block-routes.js';
import type { Change } from '../audit/change.js';
import type { Resource } from '../db/tables.js';
import type { Router } from '../http/router.js';
import type { Scope } from '../scope.js';
import { type Activate, setActive } from '../versioning/activation.js';
import { retagDrafts } from '../versioning/references.js';
import { createResource, getResource } from '../versioning/resources.js';
import { mountVersioned } from '../versioning/routes.js';
import { loadVersion, saveVersion, viewVersion } from '../versioning/versions.js';
import { viewRecord, viewRows } from '../versioning/views.js';

export function mountPromptBlocks(router: Router): void {
  mountVersioned(router, promptBlockRoutes, {
    kind: 'prompt_block',
    view: viewBlock,
    viewRows,
    viewVersionRow: viewVersion,
    viewActivation: async (scope, { resource, warnings }) => ({
      ...(await viewBlock(scope, resource)),
      warnings,
    }),
    publish: async (change, block, input) =>
      activateBlock(change, block, await loadVersion(change, block.latest_version_id), input),
    activate: activateBlock,
  });
  router.write(promptBlockRoutes.create, async (change, { body }) =>
    saveBlock(change, await createResource(change, 'prompt_block', body.name), body),
  );
  router.write(promptBlockRoutes.update, async (change, { id, ifMatch, body }) => {
    const block = await getResource(change, 'prompt_block', id, ifMatch);
    const { name, content } = (await viewBlock(change, block)).latest;
    return saveBlock(change, block, { name, content, ...body });
  });
}

/** An agent's next publish pins this version, so one that was reviewed before it must not go through unseen. */
const activateBlock: Activate = async (change, block, version, input) => {
  if (version.id !== block.active_version_id) await retagDrafts(change, block);
  return setActive(change, block, version, input);
};

async function saveBlock(change: Change, block: Resource, { name, content, note }: PromptBlockInput) {
  return viewBlock(change, await saveVersion(change, block, { name, body: { content } }, { note }));
}

function viewBlock(scope: Scope, block: Resource) {
  return viewRecord<PromptBlockVersion>(scope, block);
}
