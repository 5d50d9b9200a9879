import { isTemporal, literalOf } from '../../fields/field-sql.js';
import { readFrom, type TableRowSet } from '../../metrics/row-set.js';
import { predicate, ROW_COUNT, type Sql } from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import { DAY } from '../../support/time.js';
import { spaced } from '../profile/meaning.js';
import { DateTime } from 'luxon';
import { thingIn } from './names.js';
import type { Column } from './suggestion.js';

const WHEN_IT_CAME =
  /(^| )(created|loaded|load|inserted|ingested|imported|received|recorded|logged|placed|occurred|event)( |$)/;
/** These are filled in later, move, or lie ahead. */
const OTHER_TIME =
  /(^| )(updated|modified|changed|last|latest|next|deleted|expir\w*|due|valid|until|to|end\w*|closed|finished|completed|ship\w*|deliver\w*|return\w*|cancel\w*|resolved|planned|scheduled)( |$)/;
const YEARS_READ = 3;

/** The column that says when each row came, if one may. */
export function loadTimeOf(table: string, columns: Column[], now: Date): Column | undefined {
  const candidates = columns.filter(({ profile: { name, type, isPersonal, missing, invalid, count }, numbers }) => {
    const ahead = numbers.filter((time) => time > +now + DAY).length;
    const isThere = missing <= count / 100 && !invalid && ahead <= numbers.length / 100;
    return isTemporal(type) && !isPersonal && isThere && !OTHER_TIME.test(spaced(name));
  });
  const named = (test: (words: string) => boolean): Column | undefined =>
    candidates.find(({ profile }) => test(spaced(profile.name)));
  return (
    named((words) => WHEN_IT_CAME.test(words)) ?? named((words) => words.startsWith(thingIn(table))) ?? candidates[0]
  );
}

/** How many rows each of the last days has, by its ISO date. */
export async function rowsByDay(
  rows: TableRowSet,
  { profile, typed }: Column,
  today: DateTime,
): Promise<Map<string, number>> {
  const { dialect, settings } = rows.source;
  const day = (await rows.table.unbound(profile.name).value(profile.name, 'date')).sql;
  const literal = (date: DateTime): Sql =>
    literalOf(dialect, String(date.toISODate()), typed.type, settings.timezone) as Sql;
  const [first, end] = [literal(today.minus({ years: YEARS_READ })), literal(today.plus({ days: 1 }))];
  const where = predicate`${typed.sql} >= ${first} and ${typed.sql} < ${end}`;
  const counts = await collect(readFrom(rows, { columns: [day, ROW_COUNT], where, groupBy: [day] }));
  return new Map(counts.map(([date, count]) => [String(date), Number(count)]));
}
