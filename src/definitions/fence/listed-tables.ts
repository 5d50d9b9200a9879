import type { ListedTable } from '../../sources/source.js';
import { nameOfParts, nameParts } from '../../sql/dialect.js';
import { distinct, groupBy } from '../../support/collections.js';
import { bareNameOf, foldedName, foldedParts, hasSchema } from './table-names.js';

export interface RememberedTable extends ListedTable {
  /** The moment at which it was first listed. */
  seenAt?: number;
  /** Whether the last listing lacked it, as while it is rebuilt or a grant is missing. */
  isGone?: boolean;
  /** If its plain name is another than at first, as under another search path: the first, and since when. */
  renamed?: { from?: string; at: number };
}

const keyOf = (table: string): string => foldedParts(table).slice(-2).join('.');
const schemaOf = (table: string): string => nameParts(table).at(-2) ?? '';
const shortNameOf = ({ qualified, plain, byBareName }: ListedTable): string | undefined =>
  byBareName === 'surely' ? bareNameOf(qualified) : plain;

/** What one account has seen of a database, and so what the names without a schema mean to it. */
export class ListedTables {
  private readonly byLastPart: Map<string, RememberedTable[]>;
  /** Those in which it finds tables by their plain names. */
  private readonly ownSchemas: string[];

  /** `listedAt` is the moment of its last answer. */
  constructor(
    readonly all: RememberedTable[] = [],
    readonly listedAt = 0,
  ) {
    this.byLastPart = groupBy(all, ({ qualified }) => foldedName(qualified));
    const inSight = all.filter((table) => (shortNameOf(table) ?? table.qualified) !== table.qualified);
    this.ownSchemas = distinct(inSight.map(({ qualified }) => schemaOf(qualified)));
  }

  /** The same source, once it has listed these. */
  updated(listed: ListedTable[], now: number): ListedTables {
    const before = new Map(this.all.map((table) => [table.qualified, table]));
    const present = listed.map((table): RememberedTable => {
      const old: RememberedTable = before.get(table.qualified) ?? table;
      const { seenAt = now, renamed } = old;
      const from = renamed ? renamed.from : shortNameOf(old);
      const change = shortNameOf(old) === shortNameOf(table) ? renamed : { from, at: now };
      before.delete(table.qualified);
      return { ...table, seenAt, renamed: from === shortNameOf(table) ? undefined : change };
    });
    return new ListedTables([...present, ...[...before.values()].map((table) => ({ ...table, isGone: true }))], now);
  }

  /** As far as it had listed them before that moment. */
  before(moment = Infinity): ListedTables {
    const earlier = this.all.filter(({ seenAt = 0 }) => seenAt < moment);
    return earlier.length === this.all.length ? this : new ListedTables(earlier, moment - 1);
  }

  inAnySchema(table: string): RememberedTable[] {
    return this.byLastPart.get(foldedName(table)) ?? [];
  }

  find(qualified: string): RememberedTable | undefined {
    const alike = this.inAnySchema(qualified).filter((one) => keyOf(one.qualified) === keyOf(qualified));
    return alike.find((one) => one.qualified === qualified) ?? alike[0];
  }

  /** The tables that a name may stand for, with their schemas. One that is not listed is taken to be where it would be found. */
  meantBy(table: string): string[] {
    const parts = nameParts(table);
    if (parts.length > 2) return [nameOfParts(parts)];
    const namesOf = ({ qualified, plain = qualified, byBareName }: ListedTable): string[] =>
      byBareName ? [qualified, bareNameOf(qualified)] : [qualified, plain];
    const listed = this.inAnySchema(table).filter((one) => namesOf(one).some((name) => keyOf(name) === keyOf(table)));
    const present = listed.filter(({ isGone }) => !isGone);
    if (listed.length) return (present.length ? present : listed).map(({ qualified }) => qualified);
    const isSought = parts.length === 1 && this.ownSchemas.length > 0;
    return (isSought ? this.ownSchemas.map((schema) => [schema, ...parts]) : [parts]).map(nameOfParts);
  }

  /** Whether it would find a new table there by its plain name. Undefined if nothing tells. */
  looksIn(qualified: string): boolean | undefined {
    return this.ownSchemas.length && hasSchema(qualified) ? this.ownSchemas.includes(schemaOf(qualified)) : undefined;
  }
}
