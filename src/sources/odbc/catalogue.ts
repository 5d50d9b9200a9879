import { nameParts } from '../../sql/dialect.js';
import { groupBy } from '../../support/collections.js';
import { didYouMean } from '../../support/wording.js';
import { isFaultOfStatement, NoSuchTable } from '../faults.js';
import type { ListedTable, Row } from '../source.js';
import type { OdbcConnection } from './connection.js';
import type { Phrases } from './phrases.js';

/** A table or view, as the driver lists it. */
export interface Entry {
  catalog: string | null;
  schema: string | null;
  name: string;
  isView: boolean;
}

export const SYSTEM_SCHEMAS = 'information_schema|performance_schema|pg_\\w+|mysql|sys|sysibm|syscat|account_usage';

function entriesOf(rows: Row[]): Entry[] {
  return rows
    .filter(([, , , type]) => /TABLE|VIEW|SYNONYM/.test(String(type)) && !String(type).startsWith('SYSTEM'))
    .map(([catalog, schema, name, type]) => ({
      catalog: catalog || null,
      schema: schema || null,
      name: String(name),
      isView: !String(type).includes('TABLE'),
    }));
}

const pathOf = ({ catalog, schema, name }: Entry): string[] => [catalog, schema, name].filter((part) => part !== null);
const written = (parts: string[]): string => parts.map((part) => (part.includes('.') ? `"${part}"` : part)).join('.');

/** The driver's own calls for names, types and keys. */
export class Catalogue {
  private all?: Promise<Entry[]>;

  constructor(
    private readonly connection: OdbcConnection,
    private readonly phrases: Phrases,
  ) {}

  /** Those of the connection's own database. */
  entries(): Promise<Entry[]> {
    const system = new RegExp(`^(${SYSTEM_SCHEMAS})$`, 'i');
    return (this.all ??= this.tables(this.phrases.catalog, null).then((all) =>
      all.filter((entry) => this.isHere(entry) && !system.test(entry.schema ?? '')),
    ));
  }

  async list(): Promise<ListedTable[]> {
    const entries = await this.entries();
    const namesakes = groupBy(entries, ({ name }) => name);
    return entries.map((entry) => {
      const qualified = written(pathOf(entry).slice(-2));
      return { qualified, plain: namesakes.get(entry.name)?.length === 1 ? written([entry.name]) : qualified };
    });
  }

  /** The name to send, and its entry. Of a name that several schemas have, only the server knows which it means. */
  async find(table: string): Promise<{ parts: string[]; entry?: Entry }> {
    const parts = nameParts(table);
    const matching = (entries: Entry[], fold: (path: string[]) => string): Entry[] =>
      entries.filter((entry) => {
        const path = pathOf(entry);
        return fold(path.slice(-parts.length)) === fold(parts) && (this.isHere(entry) || parts.length === path.length);
      });
    const exactly = (path: string[]): string => JSON.stringify(path);
    const last = String(parts.at(-1));
    let found = matching(await this.tables(this.phrases.catalog, last), exactly);
    if (!found.length && parts.length > 1)
      found = matching(await this.tables(parts[0], last).catch(unlessRefused), exactly);
    // Many servers keep a name in capitals that people write in lower case.
    if (!found.length) found = matching(await this.entries(), (path) => exactly(path).toLowerCase());
    const [entry, ...others] = found;
    if (!entry) throw await this.noSuchTable(table);
    const path = pathOf(entry);
    if (others.length) return { parts: path.slice(-parts.length) };
    return { parts: this.isHere(entry) && entry.schema ? path.slice(-2) : path, entry };
  }

  /** By each column's name. What a view says of NULL is often wrong. */
  async declarations(entry: Entry): Promise<Map<string, { typeName: string; notNull: boolean }>> {
    const rows = await this.about(entry, 'columns');
    return new Map(
      rows.map(([, , , name, , type, , , , , nullable]) => [
        String(name),
        { typeName: String(type).toLowerCase(), notNull: nullable === '0' && !entry.isView },
      ]),
    );
  }

  async primaryKey(entry: Entry): Promise<string[]> {
    const rows = await this.about(entry, 'primaryKeys').catch(unlessRefused);
    return rows.sort((a, b) => Number(a[4]) - Number(b[4])).map(([, , , name]) => String(name));
  }

  /** To the driver a name is a pattern, in which `_` stands for any character. */
  private async about({ catalog, schema, name }: Entry, call: 'columns' | 'primaryKeys'): Promise<Row[]> {
    const rows = await this.connection.use((driver) => driver.call(call, catalog, schema, name));
    return rows.filter((row) => row[2] === name && (row[1] || null) === schema);
  }

  private async tables(catalog: string | undefined, name: string | null): Promise<Entry[]> {
    return entriesOf(await this.connection.use((driver) => driver.call('tables', catalog ?? null, null, name)));
  }

  private isHere({ catalog }: Entry): boolean {
    return !catalog || !this.phrases.catalog || catalog === this.phrases.catalog;
  }

  private async noSuchTable(table: string): Promise<NoSuchTable> {
    const names = (await this.list()).map(({ plain }) => String(plain)).sort();
    const mend = names.length ? didYouMean(table, names) : 'The account sees no tables.';
    return new NoSuchTable(`Source "${this.connection.settings.name}" has no table "${table}". ${mend}`);
  }
}

function unlessRefused(error: unknown): never[] {
  if (isFaultOfStatement(error)) return [];
  throw error;
}
