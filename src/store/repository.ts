import { Injectable } from '@nestjs/common';
import { EntityManager, Repository, type ObjectLiteral } from 'typeorm';
import { chunks, distinct } from '../support/collections.js';
import { ENTITIES, select, snake, storable, type Db } from './sql.js';

const columnsOf = (rows: object[]): string[] => Object.keys(rows[0] ?? {}).map(snake);

class TableRepository<T extends ObjectLiteral> extends Repository<T> {
  /** Inserts many rows with few statements. Here and below, every row has the keys of the first. */
  insertAll(rows: Partial<T>[], onConflict = ''): Promise<void> {
    const columns = columnsOf(rows).join(', ');
    return this.send(`insert into ${this.table} (${columns}) select ${columns} from ${this.given} ${onConflict}`, rows);
  }

  /** Replaces any row with the same primary key. `merged` has SQL for columns that keep some of their old value. */
  upsertAll(rows: Partial<T>[], merged: Record<string, string> = {}): Promise<void> {
    const key = this.metadata.primaryColumns.map(({ databaseName }) => databaseName);
    const replaced = distinct([...columnsOf(rows), ...Object.keys(merged)]).filter((name) => !key.includes(name));
    const changes = replaced.map((name) => `${name} = ${merged[name] ?? `excluded.${name}`}`);
    return this.insertAll(rows, `on conflict (${key.join(', ')}) do update set ${changes.join(', ')}`);
  }

  /** Finds each row by its id. */
  updateEach(rows: Partial<T>[]): Promise<void> {
    const changes = columnsOf(rows).flatMap((name) => (name === 'id' ? [] : `${name} = given.${name}`));
    return this.send(`update ${this.table} t set ${changes.join(', ')} from ${this.given} where t.id = given.id`, rows);
  }

  /** For a table with a check's groups: renames them. `condition` may hold some rows, aliased `t`, back. */
  async relabel(checkId: number, labelFor: (label: string) => string, condition = 'true'): Promise<void> {
    const labels = await this.values<string>(`select distinct label from ${this.table} where check_id = $1`, checkId);
    const sql = `update ${this.table} t set label = c.new from json_to_recordset($2::json) as c (old text, new text)
      where t.check_id = $1 and t.label = c.old and c.old <> c.new and ${condition}`;
    await this.execute(sql, checkId, storable(labels.map((label) => ({ old: label, new: labelFor(label) }))));
  }

  protected rows<R = T>(sql: string, ...parameters: unknown[]): Promise<R[]> {
    return select(this.manager, sql, parameters);
  }

  /** For a statement with many parameters, each written `:name`. One that is not given is null. */
  protected rowsByName<R = T>(sql: string, parameters: Record<string, unknown>): Promise<R[]> {
    const names: string[] = [];
    const numbered = sql.replace(
      /(?<!:):([a-z]\w*)/gi,
      (_, name: string) => `$${names.indexOf(name) + 1 || names.push(name)}`,
    );
    return this.rows(numbered, ...names.map((name) => parameters[name]));
  }

  protected async row<R = T>(sql: string, ...parameters: unknown[]): Promise<R | undefined> {
    return (await this.rows<R>(sql, ...parameters))[0];
  }

  /** For a statement that always gives a row. */
  protected async onlyRow<R = T>(sql: string, ...parameters: unknown[]): Promise<R> {
    return (await this.row<R>(sql, ...parameters)) as R;
  }

  /** The first column of each row. */
  protected async values<V>(sql: string, ...parameters: unknown[]): Promise<V[]> {
    return (await this.rows<Record<string, V>>(sql, ...parameters)).map((row) => Object.values(row)[0] as V);
  }

  protected async execute(sql: string, ...parameters: unknown[]): Promise<void> {
    await this.query(sql, parameters);
  }

  private get table(): string {
    return this.metadata.tableName;
  }

  private get given(): string {
    return `json_populate_recordset(null::${this.table}, $1) given`;
  }

  private async send(sql: string, rows: object[]): Promise<void> {
    const inSnakeCase = (row: object): object =>
      Object.fromEntries(Object.entries(row).map(([key, value]) => [snake(key), value as unknown]));
    for (const chunk of chunks(rows, 2000)) await this.execute(sql, storable(chunk.map(inSnakeCase)));
  }
}

/** The base of a table's repository. An injected one works on the store; within a transaction, make one on its `db`. */
export function RepositoryOf<T extends ObjectLiteral>(entity: new () => T): new (db: Db) => TableRepository<T> {
  ENTITIES.push(entity);
  @Injectable()
  class EntityRepository extends TableRepository<T> {
    constructor(db: EntityManager) {
      super(entity, db);
    }
  }
  return EntityRepository;
}
