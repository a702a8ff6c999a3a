import type { ColumnTypes } from './column-types.js';

export type ChatTables = object;

export const chatSchema = (_types: ColumnTypes): string[] => [];
