import { wordsIn } from '../../sql/placeholders.js';
import type { RemoteColumn } from './kinds.js';

/** The columns that a statement cannot do without, and those to fetch along with them. */
type Wanted = [needed: RemoteColumn[], likely: RemoteColumn[]];

const STAR = '*';

/** The names in a statement, and a star if it may read columns without theirs. */
export function wordsOf(select: string): Set<string> {
  const words = wordsIn(select);
  return /(\bselect|\bdistinct|[,.])\s*\*|\bcolumns\s*\(/i.test(select) ? words.add(STAR) : words;
}

const loosely = (name: string): string => name.trim().toLowerCase();

/** Decides which columns of a table to fetch, so that a run mostly fetches once, and nothing that no rule reads. */
export class Needs {
  /** Once it has slices, the rules read those, and the whole table serves only the few that must see all rows. */
  isSliced = false;
  private readonly expected = new Set<string>();
  private readsAll = false;

  constructor(private readonly columns: RemoteColumn[]) {}

  /** Undefined stands for all of them, as for SQL that may read a column without naming it. */
  expect(names: string[] | undefined): void {
    this.readsAll ||= !names;
    for (const name of names ?? []) this.expected.add(loosely(name));
  }

  ofWhole(words: Set<string>): Wanted {
    return [this.namedIn(words), this.isSliced && !this.readsAll ? [] : this.likely()];
  }

  /** Windows that have been checked before are only counted, which takes just the column that they are cut by. */
  ofSlice(words: Set<string>, cutBy?: RemoteColumn): Wanted {
    const named = this.namedIn(words);
    const isOnlyCounted = !!cutBy && !this.readsAll && named.every((column) => column === cutBy);
    return [named, isOnlyCounted ? [] : this.likely()];
  }

  private namedIn(words: Set<string>): RemoteColumn[] {
    if (this.readsAll && words.has(STAR)) return this.columns;
    return this.columns.filter(({ name }) => words.has(name.toLowerCase()));
  }

  private likely(): RemoteColumn[] {
    return this.columns.filter(({ name }) => this.readsAll || this.expected.has(loosely(name)));
  }
}
