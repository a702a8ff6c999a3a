import type { Page } from 'playwright-core';

/** Sends a message in Try it, once the last answer has ended. */
export async function say(page: Page, text: string): Promise<void> {
  await page.getByRole('button', { name: 'Send' }).waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
}
