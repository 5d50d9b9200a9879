import type { ViolationRow } from '../../monitor/violations/dto.js';
import { CLUSTER_FIELD, PROPOSED, WHY_FIELD } from '../../rules/kind.js';
import { groupBy } from '../../support/collections.js';

interface Compared extends Pick<ViolationRow, 'id' | 'key' | 'state'> {
  cells: { value: string | null; isOdd: boolean }[];
  reasons: string[];
}

/** A value is odd if it is not the commonest of its field, or none is. */
export function sideBySide(rows: ViolationRow[]): { fields: string[]; rows: Compared[] } {
  const fields = Object.keys(rows[0]?.fields ?? {}).filter(
    (name) => ![CLUSTER_FIELD, WHY_FIELD, PROPOSED].includes(name),
  );
  const usual = fields.map((name) => {
    const filled = rows.flatMap((row) => row.fields[name] || []);
    const [first, second] = [...groupBy(filled, (value) => value).values()].sort((a, b) => b.length - a.length);
    return first?.length === second?.length ? undefined : first?.[0];
  });
  return {
    fields,
    rows: rows.map(({ id, key, state, fields: values }) => ({
      id,
      key,
      state,
      cells: fields.map((name, index) => ({
        value: values[name] ?? null,
        isOdd: !!values[name] && values[name] !== usual[index],
      })),
      reasons: values[WHY_FIELD]?.split('; ') ?? [],
    })),
  };
}
