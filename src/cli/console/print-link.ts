import { SESSION_LIMITS } from '../../protocol/sessions.js';
import type { Context } from '../command.js';
import { findAccess } from '../local/connect.js';
import type { Report } from '../terminal/terminal.js';
import { signInLink } from './sign-in-link.js';

/** The link alone is on standard output, so that `open "$(skillcue console)"` works. */
export async function printLink(context: Context): Promise<Report> {
  const { url, apiKey } = findAccess(context);
  const link = await signInLink(url, apiKey);
  const news = `This link signs you in once, within ${SESSION_LIMITS.linkMinutes} minutes:`;
  return { json: link, lines: [{ text: news, stderr: true }, link.url] };
}
