/** Each role includes the ones before it. */
export const ROLES = ['reader', 'worker', 'editor', 'publisher', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export function includesRole(held: Role, needed: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(needed);
}

/** What an `Authorization` header can carry. */
export const KEY_PATTERN = /^[\x21-\x7e]+$/;
