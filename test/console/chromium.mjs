import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** For `chromium.launch`. There is no `executablePath` if Chromium is not installed. */
export const chromiumOptions = {
  executablePath:
    process.env.SKILLCUE_CHROMIUM ||
    (process.env.PATH ?? '')
      .split(delimiter)
      .flatMap((dir) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(dir, name)))
      .find(existsSync),
  args: ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
    (part) => `--disable-${part}`,
  ),
};
