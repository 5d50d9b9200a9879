import { leavesOf, looseName, namesOf } from '../../../fields/columns.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { rawColumn, type TableRowSet } from '../../../metrics/row-set.js';
import type { Staged } from '../../../metrics/stage.js';
import { Field, Table, Text, Threshold } from '../../../options/decorators.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import { isAlteredInPrint } from '../../../sql/column.js';
import { distinct, distinctBy } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import { inCommonType, type Place } from '../../common-type.js';
import type { PrepareContext } from '../../kind.js';
import { OtherTable, RowOptions } from '../../options.js';
import { inScratch } from '../../other-table.js';

class NamedTable extends OtherTable {
  @Text('What results and "consolidate" call it. The default is its source, or else its table.') name?: string;
}

export class ReconcileOptions extends RowOptions {
  @Table('The tables to compare with.', NamedTable, { required: true, list: true }) with!: NamedTable[];
  @Field('The fields to compare. The default is all that any two of the tables share.', { list: true })
  fields?: string[];
  @Field("The fields that match rows up. The default is the task's key.", { list: true }) key?: string[];
  @Threshold('How far two numbers may differ, as an amount or a share.') tolerance?: string;
}

/** One of the compared tables, in the scratch database. The first is the task's own. */
export interface Side extends Staged {
  names: [string, ...string[]];
  key: FieldSql[];
  groups: FieldSql[];
  /** Undefined where this table has no such field. */
  fields: (FieldSql | undefined)[];
}

/** With `isLenient`, a table may lack any field, and the default is every field that any table has. */
export async function sidesOf(
  options: ReconcileOptions,
  rows: TableRowSet,
  context: PrepareContext,
  isLenient = false,
): Promise<{ sides: [Side, ...Side[]]; fields: string[]; scratch: Scratch }> {
  const { key = context.task.key, groupBy = [] } = options;
  if (!key.length) throw new UserError('Rows are matched up by key. Give the task a "key".');
  const rowSets = [rows, ...(await Promise.all(options.with.map((other) => context.open(other, true))))];
  const fields = options.fields ?? usualFields(rowSets, key, isLenient);
  const all = [...key, ...groupBy, ...fields];
  // A field that the rule names must be in every table. Of the rest, each is compared among those that have it.
  const isOptional = (field: string): boolean =>
    !key.includes(field) && (isLenient || (!options.fields && !groupBy.includes(field)));
  const valuesByTable = await Promise.all(
    all.map(async (field) => {
      const holders = rowSets.filter(({ table }) => !isOptional(field) || table.has(field));
      const places = (holders.length ? holders : [rows]).map((holder): Place => [holder, field]);
      const typed = await inCommonType(places, true);
      const values = isLenient
        ? await Promise.all(typed.map((value, index) => unaltered(value, places[index] as Place)))
        : typed;
      return new Map(holders.map((holder, index) => [holder, values[index]]));
    }),
  );
  const names = tableNames(options, rows, context);
  const scratch = await context.scratch(rowSets);
  const sides: Side[] = [];
  for (const [position, one] of rowSets.entries()) {
    const wanted = valuesByTable.map((values) => values.get(one));
    const ownKey = position ? [] : wanted.slice(0, key.length).map((value) => rawColumn(value as FieldSql));
    const held = wanted.filter((value) => value !== undefined);
    const staged = await inScratch({ ...one, columns: [], groups: [], key: ownKey }, held, scratch, context);
    const queue = [...staged.values];
    const values = wanted.map((value) => value && queue.shift());
    sides.push({
      ...staged,
      names: names[position] as Side['names'],
      key: values.splice(0, key.length) as FieldSql[],
      groups: values.splice(0, groupBy.length) as FieldSql[],
      fields: values,
    });
  }
  return { sides: sides as [Side, ...Side[]], fields, scratch };
}

/** For a value that is written to a best record. */
async function unaltered(value: FieldSql, [{ table, source }, field]: Place): Promise<FieldSql> {
  const column = await table.columnOf(field);
  return isAlteredInPrint(column) ? { ...value, raw: source.dialect.asText(value.raw, column) } : value;
}

function usualFields(rowSets: TableRowSet[], key: string[], isLenient: boolean): string[] {
  const offered = rowSets.flatMap(({ table }) => {
    const bound = Object.values(table.naming.bind).map(({ column = '' }) => looseName(column));
    const unbound = namesOf(leavesOf(table.table.columns)).filter((name) => !bound.includes(looseName(name)));
    return [...unbound, ...Object.keys(table.naming.bind)];
  });
  const keyNames = key.map(looseName);
  const fields = distinctBy(offered, looseName).filter((name) => !keyNames.includes(looseName(name)));
  const shared = isLenient
    ? fields
    : fields.filter((name) => rowSets.filter(({ table }) => table.has(name)).length > 1);
  if (fields.some((name) => isLenient || rowSets[0]?.table.has(name)) && !shared.length)
    throw new UserError(
      'The tables share no field beside the key. Bind them, or set "fields: []" to compare keys alone.',
    );
  return shared;
}

function tableNames({ with: others }: ReconcileOptions, { source }: TableRowSet, { task }: PrepareContext): string[][] {
  const wishes = [
    [task.name, source.settings.name],
    ...others.map(({ name, source: from, table }) => (name ? [name] : [from, table])),
  ];
  const isFree = (name: string | undefined, position: number): name is string =>
    !!name && !wishes.some((names, other) => other !== position && names.includes(name));
  return wishes.map((names, position) =>
    distinct([
      ...(position ? [] : [task.name]),
      ...names.filter((name) => isFree(name, position)),
      `table ${position + 1}`,
    ]),
  );
}
