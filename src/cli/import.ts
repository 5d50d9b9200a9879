import { toYaml, withoutVariables } from '../definitions/export/to-yaml.js';
import { assemble, FATES, type Outcome } from '../definitions/imports/assemble.js';
import { fromDbt } from '../definitions/imports/dbt/index.js';
import { PROJECT_FILE } from '../definitions/imports/dbt/project.js';
import type { PassedOver } from '../definitions/imports/finding.js';
import { openFolder } from '../definitions/imports/folder.js';
import { fromOdcs } from '../definitions/imports/odcs/index.js';
import { UserError } from '../support/errors.js';
import { printable } from './report.js';

interface ImportOptions {
  source: string;
  targetSchema?: string;
}

export async function run([format, path = '']: string[], { source, targetSchema }: ImportOptions): Promise<void> {
  if (format !== 'dbt' && format !== 'odcs') throw new UserError('The format must be dbt or odcs.');
  const { tables, passedOver } =
    format === 'dbt' ? fromDbt(openFolder(path, PROJECT_FILE), targetSchema) : fromOdcs(openFolder(path));
  const { tasks, outcomes } = assemble(tables, source);

  for (const { fate, test, note } of outcomes) report(fate, test, note);
  for (const file of passedOver) report('passed over', file.path, file.reason);
  if (!outcomes.length) {
    const wanted = format === 'dbt' ? 'dbt test' : 'ODCS contract with anything to check';
    throw new UserError(`No ${wanted} was read from ${path}.`);
  }
  process.stdout.write(toYaml(withoutVariables({ tasks })));
  console.error(totals(outcomes, passedOver));
}

function report(fate: string, subject: string, note?: string): void {
  console.error(printable(`${fate.padEnd(12)} ${subject}${note ? `. ${note}` : ''}`));
}

function totals(outcomes: Outcome[], passedOver: PassedOver[]): string {
  const counts = FATES.map((fate) => `${outcomes.filter((one) => one.fate === fate).length} ${fate}`);
  return counts.join(', ') + (passedOver.length ? `; ${passedOver.length} passed over` : '');
}
