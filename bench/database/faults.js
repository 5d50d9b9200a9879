// Every fault of each kind that a schema has a place for, as SQL. They come from its description, and none is picked by hand.
import { partsOf } from './arrivals.js';

/** `hit` is the share of a table without a time that one bad load takes in. One with a time gets it in its newest day. */
export async function faultsIn(schema, { tables, sql }) {
  const idOf = (table) => tables[table][0].name;
  function newest(table, hit = 0.02) {
    const [time, head] = [schema.timed[table], schema.details[table]];
    if (time) return `${time}::date = (select max(${time})::date from ${table})`;
    if (head) return `${idOf(head)} in (select ${idOf(head)} from ${head} where ${newest(head)})`;
    return `ctid in (select ctid from ${table} order by ${idOf(table)} desc limit (select ceil(${hit} * count(*)) from ${table}))`;
  }
  const update = (kind, entries, change, hit) =>
    entries.map(partsOf).map(([table, column, other]) => ({
      kind,
      place: `${table}.${column}`,
      sql: `update ${table} set ${column} = ${change(column, other, table)} where ${newest(table, hit)}`,
    }));
  const typeOf = (table, column) => tables[table].find(({ name }) => name === column).type;
  const unknown = (column, _, table) =>
    ({ text: `${column} || 'x'`, uuid: 'gen_random_uuid()' })[typeOf(table, column)] ??
    `coalesce(${column}, 0) + 9000000`;
  const respelled = (column, _, table) =>
    `(select case when usual = upper(usual) then lower(usual) else upper(usual) end from (select mode() within group (order by ${column}) as usual from ${table}) _u)`;

  const mostlyFilled = [];
  for (const [table, columns] of Object.entries(tables))
    for (const { name } of columns
      .slice(1)
      .filter(({ name: one, isNullable }) => isNullable && one !== schema.timed[table]))
      if ((await sql(`select count(${name}) > count(*) / 2 as is from ${table}`))[0].is)
        mostlyFilled.push(`${table}.${name}`);

  const ofEachTable = (kind, make) =>
    Object.keys(tables).flatMap((table) => (make(table) ? { kind, place: table, ...make(table) } : []));
  const isLoadedDaily = (table) => schema.timed[table] || schema.details[table];
  function doubled(table) {
    const [id, ...others] = tables[table].map(({ name }) => name);
    // A key makes the copies take new ids.
    const copy = schema.hasConstraints ? [`${id} + 9000000`, ...others] : '*';
    return { sql: `insert into ${table} select ${copy} from ${table} where ${newest(table, 1)}` };
  }
  const missing = (table) =>
    schema.timed[table]
      ? { stops: table }
      : { sql: `delete from ${table} where ${newest(table, isLoadedDaily(table) ? 0 : 0.5)}` };
  return [
    ...update('orphans', schema.references, unknown),
    ...ofEachTable('a doubled load', doubled),
    ...ofEachTable('a missing load', missing),
    ...update('a surge of NULLs', mostlyFilled, () => 'null', 0.5),
    ...update('cents for units', schema.amounts, (column) => `100 * ${column}`, 0.1),
    ...update('flipped signs', schema.amounts, (column) => `-${column}`, 0.1),
    ...update(
      'dates out of order',
      schema.orderedDates.map((entry) => entry.replace(/\.(\w+) (\w+)/, '.$2 $1')),
      (_, first) => `${first} - interval '2 days'`,
    ),
    ...update('a new spelling', schema.categories, respelled),
    ...ofEachTable('a changed column', (table) => ({
      sql: `alter table ${table} rename ${tables[table].at(-1).name} to renamed`,
    })),
  ];
}
