// Splits a database into its oldest 90% and the days on which the rest comes. A table's first column is its id.
import { newDatabase, postgres } from '../support.js';

export const partsOf = (entry) => entry.split(/[. ]/);

async function dropConstraints(sql) {
  const constraints = await sql(`select conrelid::regclass as "table", conname from pg_constraint
    where connamespace = 'public'::regnamespace and contype in ('p', 'f', 'u', 'c') order by contype = 'f' desc`);
  for (const { table, conname } of constraints) await sql(`alter table ${table} drop constraint ${conname}`);
  const required = await sql(
    "select table_name, column_name from information_schema.columns where table_schema = 'public' and is_nullable = 'NO'",
  );
  for (const { table_name: table, column_name: column } of required)
    await sql(`alter table ${table} alter ${column} drop not null`);
}

/** The schema `later` has every row with its `_day`, which is 0 for the oldest. `start` is the date of that day. */
export async function splitDatabase(name, schema) {
  const url = await newDatabase(name);
  const sql = (text) => postgres(url, text);
  await sql(schema.sql(Number(process.env.SEED ?? 19)));
  if (!schema.hasConstraints) await dropConstraints(sql);
  const described =
    await sql(`select table_name as name, json_agg(json_build_object('name', column_name, 'type', data_type, 'isNullable', is_nullable = 'YES') order by ordinal_position) as columns
    from information_schema.columns join information_schema.tables using (table_schema, table_name) where table_schema = 'public' and table_type = 'BASE TABLE' group by 1`);
  const tables = Object.fromEntries(described.map((one) => [one.name, one.columns]));
  const idOf = (table) => tables[table][0].name;

  const [main, time] = Object.entries(schema.timed)[0];
  const [{ start, days }] = await sql(`select cut::text as start, last - cut as days
    from (select percentile_disc(0.9) within group (order by ${time}::date) as cut, max(${time}::date) as last from ${main}) _d`);
  await sql('create schema later');
  for (const table of Object.keys(tables)) {
    const byRank = `ceil(${days} * 10 * (cume_dist() over (order by ${idOf(table)}, ctid) - 0.9))::int`;
    const day = schema.timed[table] ? `${schema.timed[table]}::date - date '${start}'` : byRank;
    await sql(`create table later.${table} as select *, least(${days + 1}, greatest(0, ${day})) as _day from ${table}`);
  }

  // No row may come before one that it refers to. Those with a time keep theirs, and the others give way.
  const references = schema.references.map(partsOf);
  const isFixed = (table) => schema.timed[table] || schema.details[table];
  for (let round = 0; round < 4; round++)
    for (const [child, column, parent] of references) {
      if (schema.details[child] === parent)
        await sql(
          `update later.${child} c set _day = p._day from later.${parent} p where p.${idOf(parent)} = c.${column}`,
        );
      else if (round === 0 && !isFixed(child))
        await sql(
          `update later.${child} c set _day = p._day from later.${parent} p where p.${idOf(parent)} = c.${column} and p._day > c._day`,
        );
      else if (round > 0)
        await sql(
          `update later.${parent} p set _day = c.day from (select ${column} as id, min(_day) as day from later.${child} group by 1) c where c.id = p.${idOf(parent)} and c.day < p._day`,
        );
    }

  /** Adds the rows of these days, and gives the tables that got any. */
  async function add(first, last = first) {
    const inserts = Object.entries(tables).map(
      ([table, columns]) =>
        `${table}_added as (insert into ${table} select ${columns.map((one) => one.name)} from later.${table} where _day between ${first} and ${last} returning '${table}' as name)`,
    );
    const added = await sql(
      `with ${inserts} ${Object.keys(tables)
        .map((table) => `select name from ${table}_added`)
        .join(' union ')}`,
    );
    return added.map((one) => one.name);
  }
  await sql(`truncate ${Object.keys(tables)}`);
  await add(0);
  return { url, sql, tables, start, days, add };
}
