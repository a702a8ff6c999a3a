import type { ColumnTypes } from './column-types.js';

export type ChecksTables = object;

export const checksSchema = (_types: ColumnTypes): string[] => [];
