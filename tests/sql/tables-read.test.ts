import { filesReadBy, tablesReadBy } from '../../src/sql/tables-read.js';

test.each([
  ['select * from only pay', ['pay']],
  ['select * from a union all table hr.pay', ['a', 'hr.pay']],
  ['select * from a straight_join b, lateral (select 1 from c) d', ['a', 'b', 'c']],
  ['with a as (select * from a), b as (table a) select * from b, s.b', ['a', 's.b']],
  ['select extract(year from born), trim(both from name) from a where x is distinct from y', ['a']],
  ['select substring((select n from b) from 2) from a', ['b', 'a']],
  ['with a as not materialized (table t), b (x, y) as (table a) select * from a, b', ['t']],
  ['with recursive r as (table t union select * from r) table r', ['t']],
  ['select * from log_{date:yyyyMM}', ['log_{date:yyyyMM}']],
])('%s reads %j', (sql, tables) => {
  expect(tablesReadBy(sql).map((parts) => parts.join('.'))).toEqual(tables);
});

test.each([
  [`select replace(a, './', 'x.csv') from "Pay.csv" join Events using (id)`, ['Pay.csv', 'Events']],
  [`select * from 'o''pay.csv', range(3)`, ["o'pay.csv"]],
  [
    `select * from read_csv(['a.csv', 'b/*.csv'], delim = '/'), read_parquet('c.parquet', x = 'y')`,
    ['a.csv', 'b/*.csv', 'c.parquet'],
  ],
  [`select * from "a.csv" join (values ('x', 1), ('*', 2)) v (g, n) using (g)`, ['a.csv']],
  ['select * from (unpivot hr on grade)', ['hr']],
])('%s reads the files %j', (sql, files) => {
  expect(filesReadBy(sql)).toEqual(files);
});
