import { resolved, withoutCircles } from '../../src/profiling/database/lineage.js';
import { tablesReadBy } from '../../src/sql/tables-read.js';

test.each([
  ['select a.x, b from sales.a join "B b" on a.x = 1 where a.y in (1, c)', ['sales.a', 'B b']],
  ['select `shop`.`a`.`x` from ((`shop`.`a` left join `shop`.`c` on (x = y)), `shop`.`d`)', ['a', 'c', 'd']],
  ["select extract(year from now()), 'from c', (select 1 from d) from a group by x, c", ['d', 'a']],
])('the tables of %s are %j', (definition, tables) => {
  expect(resolved(tablesReadBy(definition), ['a', 'sales.a', 'B b', 'c', 'd'])).toEqual(tables);
});

test('views that seem to read each other make no circle', () => {
  const upstream = new Map(Object.entries({ a: ['a', 'b'], b: ['c'], c: ['a'] }));
  expect(Object.fromEntries(withoutCircles(upstream))).toEqual({ a: ['b'], b: ['c'], c: [] });
});
