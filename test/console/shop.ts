import type { Page } from 'playwright-core';
import { testRegistry } from './support.js';

export const REFUNDS = {
  name: 'refunds',
  description: 'Load when a customer wants a refund.',
  instructions: 'Greet the customer.\n\nWe refund within 30 days.\n\nSay goodbye.',
  examples: ['I want my money back'],
};

/** A registry with one published skill, on one published agent. */
export async function openShop(...options: Parameters<typeof testRegistry>) {
  const registry = await testRegistry(...options);
  const { admin } = registry;
  const skill = await admin.skills.publish((await admin.skills.create(REFUNDS)).id);
  const agent = await admin.agents.create({
    name: 'support',
    system_prompt: 'Help the customer.',
    skills: [{ skill_id: skill.id }],
  });
  await admin.agents.publish(agent.id);
  return {
    registry,
    admin,
    agent,
    id: skill.id,
    path: `/skills/${skill.id}`,
    read: () => admin.skills.get(skill.id),
  };
}

export const instructionsOf = (page: Page) => page.getByRole('textbox', { name: 'Instructions' });

/** By keyboard, as a user would. */
export async function writeInstructions(page: Page, text: string): Promise<void> {
  await instructionsOf(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}
