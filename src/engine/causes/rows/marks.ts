import type { Marks } from '../../../fields/among.js';
import type { BoundTable } from '../../../fields/bound-table.js';
import { expressionsOf, type SelectedColumn } from '../../../metrics/row-set.js';
import type { FailingRows } from '../../../rules/kind.js';
import type { Row } from '../../../sources/source.js';
import { MOST_KEPT } from '../../evidence/evidence.js';
import { evidenceColumns } from '../../evidence/failing-rows.js';
import type { Suspect } from '../suspects.js';

/** For rows that start with the labels of the plan's groups. */
export const isOf =
  ({ place }: Suspect) =>
  (row: Row): boolean =>
    place.every((label, index) => label === row[index]);

/** These fields of the failing rows, if the run has listed them all and each has a literal. It costs no statement. */
export async function knownMarks(
  suspect: Suspect,
  fields: SelectedColumn[],
  table: BoundTable,
): Promise<Marks | undefined> {
  const { check, findings, plan } = suspect;
  const [measured, evidence] = [findings.checks.get(check), findings.evidence.get(check)];
  const printed = (measured?.ok && measured.value.failingRows) || (evidence?.ok && evidence.value.printed);
  if (!printed || printed.length > MOST_KEPT || fields.some(({ type }) => type !== 'text' && type !== 'integer'))
    return undefined;
  const listed = expressionsOf(evidenceColumns(plan.failing as FailingRows));
  const positions = fields.map(({ sql }) => listed.lastIndexOf(sql));
  const cells = printed.filter(isOf(suspect)).map((row) => positions.map((position) => row[position] ?? null));
  const columns = await Promise.all(fields.map(({ name }) => table.columnOf(name)));
  if (!cells.flat().every((cell) => cell?.trim()) || columns.some((one) => one.ownType ?? one.needsCast))
    return undefined;
  return { cells, values: await Promise.all(fields.map(({ name, type }) => table.value(name, type))) };
}
