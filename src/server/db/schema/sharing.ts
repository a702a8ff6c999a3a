import type { ColumnTypes } from './column-types.js';

export type SharingTables = object;

export const sharingSchema = (_types: ColumnTypes): string[] => [];
