import type { ActionType } from './action.js';
import { command } from './command.js';
import { withDeadlines } from './deadline.js';
import { email } from './email/email.js';
import { file } from './file/file.js';
import { table } from './table/table.js';
import { task } from './task.js';
import { webhook } from './webhook/webhook.js';

export const ACTION_TYPES: ActionType[] = [email, table, file, command, webhook, task].map(withDeadlines);
