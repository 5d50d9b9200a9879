import { nameOfParts, nameParts } from '../../sql/dialect.js';
import { groupBy, inTurn } from '../../support/collections.js';
import { didYouMean } from '../../support/wording.js';
import { isFaultOfStatement, NoSuchTable } from '../faults.js';
import type { ListedTable, Row } from '../source.js';
import type { OdbcConnection } from './connection.js';
import type { Phrases } from './phrases.js';
import { SearchPath } from './search-path.js';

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

/** The driver's own calls for names, types and keys. */
export class Catalogue {
  private readonly searchPath: SearchPath;
  private all?: Promise<Entry[]>;

  constructor(
    private readonly connection: OdbcConnection,
    private readonly phrases: Phrases,
  ) {
    this.searchPath = new SearchPath(connection, phrases, async (schema, name) =>
      (await this.tables(phrases.catalog, name)).some((entry) => entry.schema === schema && entry.name === name),
    );
  }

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
    const found = await this.searchPath.schemasFound(namesakes);
    return entries.map((entry) => {
      const qualified = nameOfParts(pathOf(entry).slice(-2));
      const listed = { qualified, plain: qualified, isBaseTable: !entry.isView };
      const schemas = found.get(entry.name) ?? [];
      if (!schemas.includes(entry.schema)) return listed;
      if (namesakes.get(entry.name)?.length === 1) return { ...listed, plain: nameOfParts([entry.name]) };
      return { ...listed, byBareName: schemas.length === 1 ? 'surely' : 'perhaps' };
    });
  }

  /** The name to send, and its entry. Of a name that several schemas have, only the server knows which it means. */
  async find(table: string): Promise<{ parts: string[]; entries: Entry[] }> {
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
    if (others.length) return { parts: path.slice(-parts.length), entries: found };
    // Or else a table that has gone would be stood in for by its namesake in another schema.
    if (parts.length === 1 && !(await this.searchPath.includes(entry.schema, [entry.name])))
      throw this.missing(table, `Another schema has one: "${nameOfParts(path.slice(-2))}".`);
    return { parts: this.isHere(entry) && entry.schema ? path.slice(-2) : path, entries: found };
  }

  /** By each column's name: what all namesakes that have it agree on. What a view says of NULL is often wrong. */
  async declarations(entries: Entry[]): Promise<Map<string, { typeName?: string; notNull: boolean }>> {
    const rows = (await inTurn(entries, (entry) => this.about(entry, 'columns'))).flat();
    const hasView = entries.some(({ isView }) => isView);
    return new Map(
      [...groupBy(rows, (row) => String(row[3]))].map(([name, all]) => {
        const [typeName, other] = new Set(all.map((row) => String(row[5]).toLowerCase()));
        return [
          name,
          { typeName: other ? undefined : typeName, notNull: !hasView && all.every((row) => row[10] === '0') },
        ];
      }),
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
    return this.missing(table, names.length ? didYouMean(table, names) : 'The account sees no tables.');
  }

  private missing(table: string, mend: string): NoSuchTable {
    return new NoSuchTable(`Source "${this.connection.settings.name}" has no table "${table}". ${mend}`);
  }
}

function unlessRefused(error: unknown): never[] {
  if (isFaultOfStatement(error)) return [];
  throw error;
}
