import { createStore } from '../ui/store';

const KEY = 'skillcue:theme';
const system = matchMedia('(prefers-color-scheme: dark)');

export const isDark = createStore(false);

export function applyTheme(): void {
  const chosen = localStorage.getItem(KEY);
  isDark.set(chosen ? chosen === 'dark' : system.matches);
  document.documentElement.dataset.theme = isDark.get() ? 'dark' : 'light';
}
system.addEventListener('change', applyTheme);

/** Choosing the system's own theme goes back to following the system. */
export function switchTheme(): void {
  if (isDark.get() === system.matches) localStorage.setItem(KEY, isDark.get() ? 'light' : 'dark');
  else localStorage.removeItem(KEY);
  applyTheme();
}
