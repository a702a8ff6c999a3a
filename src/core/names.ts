/** What every provider accepts as a tool name; skills and handoffs follow it too. */
export const NAME_PATTERN = /^[A-Za-z0-9_-]{1,64}$/;
export const NAME_RULE = "1 to 64 letters, digits, '_' or '-'";

export const RESERVED_SKILL_NAMES: readonly string[] = [
  'transfer_call',
  'end_call',
  'handoff_to',
  'use_skill',
];
export const RESERVED_TOOL_NAMES: readonly string[] = [
  ...RESERVED_SKILL_NAMES,
  'skill',
  'skill_search',
  'skill_read',
];
