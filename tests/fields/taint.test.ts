import { taintOfViews } from '../../src/fields/view-taint.js';

test('a sensitive column is followed through the aliases of views, in any order, but not through a count', () => {
  const views = ['select e as contact from inner_view', 'select lower(email) as e, count(email) as n from people'];
  expect(taintOfViews(views, ['email'])).toEqual({ names: ['email', 'e', 'contact'], isTraced: true });
});

test.each([null, 'select name from a union select email from b'])('it cannot be followed through %j', (view) => {
  expect(taintOfViews([view], ['email']).isTraced).toBe(false);
});
