import type { StepScope } from '../conversation/step.js';
import type { ToolSpec } from '../tools/tool.js';
import type { BuiltIn, Offer } from './built-in.js';
import { endCall, transferCall } from './call-control.js';
import { handoffTo } from './handoff-to.js';
import { skill, useSkill } from './load-skill.js';
import { skillRead } from './skill-read.js';
import { skillSearch } from './skill-search.js';

/** In the order of declaration. A function, since these modules and the step's import each other. */
export function possibleBuiltIns(offer: Pick<Offer, 'definition' | 'options'>): BuiltIn[] {
  const all = [transferCall, endCall, handoffTo, useSkill, skill, skillSearch, skillRead];
  return all.filter((builtIn) => builtIn.isPossible(offer));
}

export function offeredBuiltIns(offer: Offer): ToolSpec[] {
  return possibleBuiltIns(offer).flatMap(({ name, declare }) => {
    const declaration = declare(offer);
    return declaration ? [Object.freeze({ name, ...declaration })] : [];
  });
}

export function builtInFor({ session, definition }: StepScope, name: string): BuiltIn | undefined {
  return possibleBuiltIns({ definition, options: session.options }).find((builtIn) => builtIn.name === name);
}
