import { duckdbDialect } from '../../src/sources/duckdb/dialect.js';
import { postgresDialect } from '../../src/sources/postgres/dialect.js';
import { userSql } from '../../src/sql/sql.js';
import { isSteady } from '../../src/sql/steady.js';

test.each([
  ['RANDOM () < 0.1', false, false],
  ['at < clock_timestamp()', false, false],
  ['id in (select id from t tablesample system (1))', false, false],
  ['at < now()', false, true],
  ['day = current_date', false, true],
  ['at < utc_timestamp(6)', false, true],
  ['at < unix_timestamp()', false, true],
  ['unix_timestamp(at) > 0', true, true],
  [`note = 'now()' and "current_date" > today and cast(id as uuid) is null -- random()`, true, true],
])('%s is steady where the clock runs: %s, and where it stands: %s', (text, ...expected) => {
  expect([duckdbDialect, postgresDialect].map((dialect) => isSteady(userSql(text), dialect))).toEqual(expected);
});
