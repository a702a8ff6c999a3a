import type { ColumnTypes } from './column-types.js';

export type SessionsTables = object;

export const sessionsSchema = (_types: ColumnTypes): string[] => [];
