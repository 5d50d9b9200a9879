import type { ActionType } from '../action.js';
import { command } from './command.js';
import { email } from './email.js';
import { table } from './table.js';

export const ACTION_TYPES: ActionType[] = [email, table, command];
