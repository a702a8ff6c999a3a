import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { SkillcueError } from '../../core/errors.js';
import { failed } from '../../core/tools/results.js';
import type { Tool } from '../../core/tools/tool.js';
import { isRecord } from '../../core/values.js';
import { nameList } from '../terminal/format.js';

/** The tools that a module exports, singly or in lists. */
export async function loadTools(file: string): Promise<Tool[]> {
  const unusable = (why: string) => new SkillcueError('invalid_tools_file', `--tools ${file}: ${why}`);
  if (!existsSync(file)) throw unusable('there is no such file.');
  const exported: object = await import(pathToFileURL(file).href).catch((error) => {
    throw unusable(String(error));
  });
  const tools = [...new Set(Object.values(exported).flat())].filter(
    (value) => isRecord(value) && ('handler' in value || 'webhookUrl' in value),
  );
  if (tools.length === 0) throw unusable('it exports no tool. Export each tool(), or a list of them.');
  return tools;
}

/** The user's tools, and for each other name one that tells the model that it did nothing. */
export function bindTools(
  names: readonly string[],
  given: readonly Tool[],
  warn: (message: string) => void,
): Tool[] {
  const missing = [...new Set(names)].filter((name) => !given.some((tool) => tool.name === name)).sort();
  if (missing.length > 0)
    warn(
      `These tools are not connected, so calls to them fail: ${nameList(missing)}. Connect them with --tools FILE.`,
    );
  return [...given, ...missing.map(unconnected)];
}

function unconnected(name: string): Tool {
  return {
    name,
    description: 'Not connected in this chat.',
    parameters: { type: 'object', properties: {}, additionalProperties: true },
    handler: () =>
      failed(`Tool '${name}' is not connected in this chat, so nothing was done. Tell the user.`),
  };
}
