import { useQuery } from '@tanstack/react-query';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { fileRoutes } from '#protocol/routes/sync-routes';
import { call, send, urlOf } from '../api/call';
import { remember } from '../versioned/record';
import type { Skill } from './fields';

export async function grantTools(skill: Skill, granted_tools: string[]): Promise<Skill> {
  return remember(
    skillRoutes,
    await call(skillRoutes.grantTools, { id: skill.id, ifMatch: skill.etag, body: { granted_tools } }),
  );
}

export async function readFileText(sha256: string): Promise<string> {
  const response = await send(urlOf(fileRoutes.read, { id: sha256 }));
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await response.arrayBuffer());
}

/** Empty for no file. */
export function useFileText(sha256: string | undefined) {
  return useQuery({
    queryKey: ['file', sha256],
    staleTime: 'static',
    queryFn: () => (sha256 ? readFileText(sha256) : ''),
  });
}
