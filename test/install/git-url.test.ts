import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { suiteFolder } from './support/commands.js';
import { FIRST_PROGRAM_NEEDS, itTakesTheFirstSteps } from './support/first-steps.js';
import { gitUrl, install, makeEmptyProject } from './support/sources.js';

const folder = suiteFolder();
const project = join(folder, 'project');
beforeAll(async () => {
  makeEmptyProject(project);
  await install(project, await gitUrl(folder), ...FIRST_PROGRAM_NEEDS);
});

itTakesTheFirstSteps(project);
