import { UserError } from '../../support/errors.js';

/** A choice of table comes back as its source and its name, with a line break between them. */
export function tableOf(choice: string): { source: string; table: string } {
  const [source = '', table] = choice.split(/\r?\n/);
  if (!table) throw new UserError('Choose a table.');
  return { source, table };
}
