import type { ColumnTypes } from './column-types.js';

export type WorkersTables = object;

export const workersSchema = (_types: ColumnTypes): string[] => [];
