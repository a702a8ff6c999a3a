import { expect, it } from 'vitest';
import { load, startShop } from '../chat/support.js';
import { click, describeConsole, expectAccessible, openConsole, see } from './support.js';

describeConsole('conversations', () => {
  it('finds a missed skill, keeps the words as its example, and deletes the conversation', async () => {
    const { registry, admin, model, post, say, skill } = await startShop();
    const page = await openConsole(registry, '/conversations');
    await see(page, 'No conversations yet');
    await say('Refund me', load(), { text: 'Done.' });
    model.script.push({ text: 'I cannot help.' });
    await post({ id: 'web:ann@shop.test', message: 'I am <b>Ann</b>. Undo my purchase' });

    await page.goto(`/console/conversations?skill=${skill.id}`);
    await see(page.getByRole('row', { name: 'Refund me' }), 'refunds v1');
    expect(await page.getByText('Undo my purchase').count()).toBe(0);
    await expectAccessible(page);
    await click(page, 'Refund me', 'link');
    await see(page.getByRole('log'), 'Loaded refunds v1 · chosen by the model');
    await expectAccessible(page);
    await page.goBack();

    await click(page, 'Clear the filter: Loaded refunds');
    await page.getByLabel('No skill loaded').check();
    await page.getByText('Refund me').waitFor({ state: 'detached' });
    await click(page, 'I am <b>Ann</b>. Undo my purchase', 'link');
    await page.reload();
    await see(page.getByRole('log'), 'I cannot help.');
    await click(page, 'Keep as an example');
    await page.getByLabel('The customer’s words').fill('Undo my purchase');
    await see(page, /No skill (matches|stands out)/);
    await page.getByLabel('Find another skill').fill('refund');
    await click(page.getByRole('list', { name: 'Skills found' }), 'Keep as an example of refunds');
    await see(page, 'Kept as an example of refunds');
    await see(page.getByRole('list', { name: 'Best matches' }), 'Clear match');
    await expectAccessible(page);
    expect((await admin.skills.get(skill.id)).latest.examples).toEqual(['Undo my purchase']);
    await click(page, 'Done');

    await click(page, 'Delete…');
    await click(page, 'Delete');
    await see(page, 'Deleted the conversation');
    expect((await admin.conversations.list()).data.map(({ id }) => id)).toEqual(['c1']);
    await page.goBack();
    await see(page, 'It may have expired');
  });
});
