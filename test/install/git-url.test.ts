import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { suiteFolder } from './support/commands.js';
import { itTakesTheFirstSteps } from './support/first-steps.js';
import { gitUrl, installInto } from './support/sources.js';

const folder = suiteFolder();
const project = join(folder, 'project');
beforeAll(async () => installInto(project, await gitUrl(folder)));

itTakesTheFirstSteps(project);
