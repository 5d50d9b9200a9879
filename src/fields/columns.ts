import type { Column } from '../sql/column.js';
import { shortened } from '../support/wording.js';

/** A column, or a member of a struct column under a name such as `address.city`. */
export interface NestedColumn extends Column {
  /** The names that lead to it, where there are several. */
  path?: string[];
}

/** Each column, followed by its members at any depth. */
export function withMembers(columns: NestedColumn[]): NestedColumn[] {
  return columns.flatMap((column) => {
    const { name, path = [name], members = [], fault } = column;
    const named = members.map((one) => ({ ...one, name: `${name}.${one.name}`, path: [...path, one.name], fault }));
    return [column, ...withMembers(named)];
  });
}

/** The columns that hold values: a struct gives way to its members. */
export const leavesOf = (columns: Column[]): NestedColumn[] =>
  withMembers(columns).filter(({ members }) => !members?.length);

/** Whether the two names are the same, or one is a member of the other. */
export const overlap = (a: string, b: string): boolean => a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);

/** In a file that has lost its header, the names are the first row's cells. */
export const mayBeCell = (name: string): boolean => /\S@\S|\d{5}|\d[\d -]{7}/.test(name);

/** As in `sales_202401`. */
const NAME_OF_PERIOD = /^\p{L}[\p{L}_ ]*[_ ](?:19|20)\d\d[-_]?(?:0[1-9]|1[0-2])(?:[-_]?[0-3]\d)?$/u;

export const HIDDEN_NAME = '(a value)';

export const hasHiddenName = ({ name, untyped, isNamedByCell }: Column): boolean =>
  !!isNamedByCell || (!!untyped && mayBeCell(name) && !NAME_OF_PERIOD.test(name));

export const shownName = (column: Column): string => (hasHiddenName(column) ? HIDDEN_NAME : shortened(column.name, 60));

/** Headers differ in letter case, stray spaces, line breaks and the way accents are stored. */
export function looseName(name: string): string {
  return name.trim().replace(/\s+/g, ' ').normalize().toLowerCase();
}

export const namesOf = (items: { name: string }[]): string[] => items.map(({ name }) => name);
