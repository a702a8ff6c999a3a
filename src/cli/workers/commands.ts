import type { Command } from 'commander';
import type { Runner } from '../command.js';

export function addWorkerCommands(_program: Command, _run: Runner): void {}
