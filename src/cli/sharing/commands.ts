import type { Command } from 'commander';
import type { Runner } from '../command.js';

export function addSharingCommands(_program: Command, _run: Runner): void {}
