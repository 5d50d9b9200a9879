import { nameParts } from '../../sql/dialect.js';

/** Those of `tables` that the names stand for. Either may leave its schema out. */
export function resolved(names: string[][], tables: string[]): string[] {
  const partsOf = (table: string): string[] => nameParts(table.toLowerCase());
  return names.flatMap((parts) => {
    const namesakes = tables.filter((table) => partsOf(table).at(-1) === parts.at(-1));
    const inSchema = namesakes.find((table) => partsOf(table).at(-2) === parts.at(-2));
    return inSchema ?? namesakes.find((table) => partsOf(table).length === 1) ?? [];
  });
}

/** Views of one name in two schemas may seem to read each other, and a config can hold no circle. */
export function withoutCircles(upstream: Map<string, string[]>): Map<string, string[]> {
  const kept = new Map<string, string[]>();
  const leadsTo = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to || (!seen.has(from) && !!kept.get(from)?.some((next) => leadsTo(next, to, seen.add(from))));
  for (const [table, read] of upstream)
    kept.set(
      table,
      read.filter((other) => !leadsTo(other, table)),
    );
  return kept;
}
