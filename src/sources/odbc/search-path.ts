import { sql, statement, type Sql, type Statement } from '../../sql/sql.js';
import { groupBy } from '../../support/collections.js';
import { attempt, type Attempt } from '../../support/errors.js';
import { Denied, isFaultOfStatement, NoSuchTable } from '../faults.js';
import type { OdbcConnection } from './connection.js';
import type { Phrases } from './phrases.js';

type Schema = string | null;

/** For a driver that has no code of its own for a missing table, and so would be asked for each. */
const MOST_TRIES = 50;

/** Finds out by trying where the server looks for a name without a schema. ODBC has no call for that. */
export class SearchPath {
  /** Whether each schema that has been tried is on it. */
  private readonly known = new Map<Schema, boolean>();

  constructor(
    private readonly connection: OdbcConnection,
    private readonly phrases: Phrases,
    private readonly isListed: (schema: string, name: string) => Promise<boolean>,
  ) {}

  /** Whether it has the schema. `names` are those of tables which no other schema has. */
  async includes(schema: Schema, names: string[]): Promise<boolean> {
    const isFound = !schema || (await this.findsAny(schema, names));
    this.known.set(schema, isFound);
    return isFound;
  }

  /** Of the schemas that have each name, those in which it finds it. Several, if the server will not tell. */
  async schemasFound(namesakes: ReadonlyMap<string, { schema: Schema }[]>): Promise<Map<string, Schema[]>> {
    const all = [...namesakes].map(([name, entries]) => ({ name, schemas: entries.map(({ schema }) => schema) }));
    // What the names that only one schema has tell of the path helps with the others.
    all.sort((a, b) => a.schemas.length - b.schemas.length);
    const found = new Map<string, Schema[]>();
    for (const group of groupBy(all, ({ schemas }) => JSON.stringify(schemas)).values()) {
      const [{ schemas }, names] = [group[0], group.map(({ name }) => name)];
      const [only = null, ...others] = schemas;
      const first = others.length
        ? await this.firstOf(schemas, names)
        : (await this.includes(only, names))
          ? schemas
          : [];
      for (const name of names) found.set(name, first);
    }
    return found;
  }

  private async findsAny(schema: string, names: string[]): Promise<boolean> {
    for (const name of names.slice(0, MOST_TRIES)) {
      const tried = await this.triedBare(name, sql`1`);
      if (tried.ok || tried.error instanceof Denied) return true;
      // One that is broken, or has just been dropped, tells nothing.
      if (tried.error instanceof NoSuchTable && (await this.isListed(schema, name))) return false;
    }
    return false;
  }

  private async firstOf(schemas: Schema[], names: string[]): Promise<Schema[]> {
    for (const name of schemas.includes(null) ? [] : names) {
      const tried = await this.triedBare(name, sql`*`);
      if (!tried.ok && tried.error instanceof NoSuchTable) return [];
      // One that may not be read in full tells nothing.
      if (!tried.ok) continue;
      const found = await this.schemaOf(name, schemas);
      if (found) return [found];
      break;
    }
    return schemas.filter((schema) => this.known.get(schema) !== false);
  }

  /** Columns that are named in full resolve only if the bare name is that very table. */
  private async schemaOf(name: string, schemas: Schema[]): Promise<Schema> {
    const table = this.phrases.name(name);
    const likelihood = (schema: Schema): number => Number(this.known.get(schema) ?? 0.5);
    for (const schema of schemas.toSorted((a, b) => likelihood(b) - likelihood(a))) {
      const own = this.phrases.name(String(schema));
      if (!(await this.tried(statement`select ${own}.${table}.* from ${table} where 1 = 0`)).ok) continue;
      this.known.set(schema, true);
      return schema;
    }
    return null;
  }

  private triedBare(name: string, values: Sql): Promise<Attempt<unknown>> {
    return this.tried(statement`select ${values} from ${this.phrases.name(name)} where 1 = 0`);
  }

  private async tried(select: Statement): Promise<Attempt<unknown>> {
    const tried = await attempt(() =>
      this.connection.use((driver) => driver.call('firstRow', { sql: select, isGuarded: false })),
    );
    if (!tried.ok && !isFaultOfStatement(tried.error)) throw tried.error;
    return tried;
  }
}
