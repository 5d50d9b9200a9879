import type { ListedTable } from '../../sources/source.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { distinct, groupBy } from '../../support/collections.js';

export interface RememberedTable extends ListedTable {
  /** Whether it has had another plain name, as under another search path. Who meant it by this one is then in doubt. */
  hasStrayed?: boolean;
}

export const hasSchema = (table: string): boolean => nameParts(table).length > 1;

/** Without a catalog, quotes or capitals. */
const keyOf = (table: string): string => nameParts(table.toLowerCase()).slice(-2).join('.');
const schemaOf = (table: string): string => nameParts(table).at(-2) ?? '';

/** What one account sees of a database, and so what the names without a schema mean to it. */
export class ListedTables {
  private readonly byLastPart: Map<string, RememberedTable[]>;
  /** Those in which it finds tables by their plain names. */
  private readonly ownSchemas: string[];

  constructor(readonly all: RememberedTable[] = []) {
    this.byLastPart = groupBy(all, ({ qualified }) => lastPartOf(qualified));
    const inSight = all.filter(({ qualified, plain = qualified }) => plain !== qualified);
    this.ownSchemas = distinct(inSight.map(({ qualified }) => schemaOf(qualified)));
  }

  /** The same source, as it lists its tables now. */
  updated(listed: ListedTable[]): ListedTables {
    return new ListedTables(
      listed.map((table) => {
        const before = this.find(table.qualified);
        return before && (before.hasStrayed || before.plain !== table.plain) ? { ...table, hasStrayed: true } : table;
      }),
    );
  }

  inAnySchema(table: string): RememberedTable[] {
    return this.byLastPart.get(lastPartOf(table)) ?? [];
  }

  find(qualified: string): RememberedTable | undefined {
    const alike = this.inAnySchema(qualified).filter((one) => keyOf(one.qualified) === keyOf(qualified));
    return alike.find((one) => one.qualified === qualified) ?? alike[0];
  }

  /** The tables that a name may stand for. One that is not listed is taken to be where it would be found. */
  meantBy(table: string): ListedTable[] {
    const listed = this.inAnySchema(table).filter(({ qualified, plain }) =>
      [qualified, plain ?? qualified].some((name) => keyOf(name) === keyOf(table)),
    );
    const hasCatalog = nameParts(table).length > 2;
    if (listed.length)
      return listed.map(({ qualified, plain }) => ({ qualified: hasCatalog ? table : qualified, plain }));
    const parts = nameParts(table);
    if (parts.length > 1) return [{ qualified: parts.join('.'), plain: this.likelyPlainOf(table) }];
    const names = this.ownSchemas.length ? this.ownSchemas.map((schema) => `${schema}.${table}`) : [table];
    return names.map((qualified) => ({ qualified, plain: parts.join() }));
  }

  /** For a table that is not listed. */
  likelyPlainOf(qualified: string): string | undefined {
    const isInSight = !this.all.length || !hasSchema(qualified) || this.ownSchemas.includes(schemaOf(qualified));
    const isShadowed = this.inAnySchema(qualified).some(({ plain }) => plain && !hasSchema(plain));
    return isInSight && !isShadowed ? nameParts(qualified).at(-1) : undefined;
  }
}
