import { namesOf } from '../../fields/columns.js';
import type { Table } from '../../sources/source.js';
import { fieldsIn } from './keys.js';
import type { Draft } from './suggestion.js';

type Constrained = Pick<Table, 'stored' | 'columns'>;

const isNeverNull = ({ stored, columns }: Constrained, name: string): boolean =>
  stored?.notNull?.includes(name) ?? columns.some((column) => column.name === name && column.notNull);

/** The primary key, or else another that no row can lack. */
export const declaredKeyOf = (table: Constrained): string[] | undefined =>
  table.stored?.keys?.find((key) => key.every((name) => isNeverNull(table, name)));

/** The columns under a foreign key. */
export const referringColumnsOf = ({ stored = {} }: Constrained): string[] => [
  ...(stored.foreignKeys ?? []).flatMap(({ pairs }) => pairs.map(([own]) => own)),
  ...(stored.declared?.referring ?? []),
];

/** Whether the database sees to it already. Beside a declared key, no pair of columns need stand in for one. */
export function isEnforced({ rule, isKey }: Draft, table: Constrained): boolean {
  const fields = fieldsIn(rule);
  const { keys = [], declared } = table.stored ?? {};
  if (rule.kind === 'required') return fields.every((name) => isNeverNull(table, name));
  if (rule.kind === 'reference') return fields.some((name) => referringColumnsOf(table).includes(name));
  if (rule.kind !== 'unique') return false;
  const unique = [...keys, ...(declared?.unique ?? []).map((name) => [name])];
  return (
    unique.some((key) => key.every((name) => fields.includes(name))) ||
    (!!isKey && fields.length > 1 && !!declaredKeyOf(table))
  );
}

export function enforcedColumnsOf(table: Constrained): string[] {
  const keyed = [...(table.stored?.keys ?? []).flat(), ...referringColumnsOf(table)];
  return namesOf(table.columns).filter((name) => keyed.includes(name) || isNeverNull(table, name));
}
