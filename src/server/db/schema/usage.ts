import type { ColumnTypes } from './column-types.js';

export type UsageTables = object;

export const usageSchema = (_types: ColumnTypes): string[] => [];
