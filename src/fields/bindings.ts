import { placeholdersIn } from '../sql/placeholders.js';
import type { Binding } from './bound-table.js';
import { namesOf } from './columns.js';

/** Whether it makes a value of its own, and is not just a column. */
export const isDerived = ({ sql, part }: Binding = {}): boolean => !!sql || part !== undefined;

/** The column or the SQL of a field. For a part, that of the value which it is taken from. */
export function originOf(field: string, bind: Record<string, Binding>): Binding {
  const seen = new Set<string>();
  for (let name = field; ;) {
    const binding = (!seen.has(name) && Object.hasOwn(bind, name) && bind[name]) || { column: name };
    if (!binding.of) return binding;
    seen.add(name);
    name = binding.of;
  }
}

/** The fields that a binding is made from. */
export const fieldsBehind = ({ sql = '', of }: Binding = {}): string[] => (of ? [of] : namesOf(placeholdersIn(sql)));
