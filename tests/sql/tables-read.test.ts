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
  ['select * from materialized join hr.only on true, hr.lateral', ['materialized', 'hr.only', 'hr.lateral']],
  ['select * from (with pay as (select 1), b as (select 2) table pay) x, pay', ['pay']],
  ['select (with recursive r as (table r) table r), (with a as (table a) table a) from r', ['a', 'r']],
  ['with a as (select * from a where recursive) table a', ['a']],
  ['select sum(n) over w from a window w as (order by n) union select n from w', ['a', 'w']],
  ['with "Pay" as (select 1), B as (select 1) select * from pay, "Pay", b', ['pay']],
  ['select * from a join s.order on a.group = 1, c with (nolock), d', ['a', 's.order', 'c', 'd']],
  ['select * from a join b on a.n = any(array[x, y]) where n = any(array[(table c)])', ['a', 'b', 'c']],
  ["select * from a where n = any(array['x]', 'moved from c'])", ['a']],
  ['with Shops as (table pay) select * from `Shops`', ['pay']],
  ['select * from log_{date:yyyyMM}', ['log_{date:yyyyMM}']],
])('%s reads %j', (sql, tables) => {
  expect(tablesReadBy(sql).map((parts) => parts.join('.'))).toEqual(tables);
});

test.each([
  ['select * from [hr].[pay 2027]', [['hr', 'pay 2027']]],
  ['select * from `firm.hr.pay` p', [['firm.hr.pay'], ['firm', 'hr', 'pay']]],
  ["select id as [Employee's id] from [Pay (2027)] where n <> 'x'", [['pay (2027)']]],
  ['select id as [Bonus from orders] from pay', [['pay']]],
  ["select id # don't show more\nfrom pay where n <> 'x'", [['pay']]],
  ["select replace(a, '\\', '/') from pay where a <> ' from shops '", [['pay']]],
  ["select * from 'pay'", [['pay']]],
])('on a server that is unknown, %j reads %j', (sql, tables) => {
  expect(tablesReadBy(sql, { isUnknown: true })).toEqual(tables);
});

test('to MySQL, "only" and "lateral" may be names, and so may what has a dot', () => {
  const sql = 'select * from only o, lateral l, lateral (select 1 from `a.b`) x';
  expect(tablesReadBy(sql, { hashComments: true })).toEqual([['only'], ['lateral'], ['a.b']]);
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
