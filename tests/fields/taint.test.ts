import { taintedNames } from '../../src/fields/taint.js';
import { taintOfViews } from '../../src/fields/view-taint.js';
import { UNKNOWN_SYNTAX } from '../../src/sql/lexer.js';

test('a sensitive column is followed through the aliases of views, in any order, but not through a count', () => {
  const views = ['select e as contact from inner_view', 'select lower(email) as e, count(email) as n from people'];
  expect(taintOfViews(views, ['email'])).toEqual({ names: ['email', 'e', 'contact'], isTraced: true });
});

test.each([null, 'select name from a union select email from b'])('it cannot be followed through %j', (view) => {
  expect(taintOfViews([view], ['email']).isTraced).toBe(false);
});

const MYSQL = { backslashEscapes: true, hashComments: true };
test.each([
  ["select id, sent: email from 'people.csv'", 'sent', {}],
  ["select id, 'Sent to': lower(email) from people", 'sent to', {}],
  ['select id, array[email, name] as parts from people', 'parts', {}],
  ["select id, {'to': email, 'id': id} as parts from people", 'parts', {}],
  ["select s.* from (select {'id': id, 'to': email} as s from people)", 'to', {}],
  ['select distinct lower(email), id from people', 'lower', {}],
  ['select id, s.* from (select id, struct_pack(n := 1, contact := email) as s from people)', 'contact', {}],
  ["select id, {'label': concat(email, id)} as s from people", 's', {}],
  ['select id, map {id: email} as s from people', 's', {}],
  ['select id, {fn concat(email, id)} as s from people', 's', UNKNOWN_SYNTAX],
  ['select p.id, array[p.email] from people p', 'array', {}],
  ['select p.id, p.email[1] from people p', 'email', {}],
  ['select p.[id], p.[email] from people p', 'email', UNKNOWN_SYNTAX],
  ['select id, id[1:2] || email as label from people', 'label', {}],
  ['select v:id::int as id, v:email::string as sent from raw', 'sent', UNKNOWN_SYNTAX],
  ["select email as 'Owner\\'s mail' from people", "owner's mail", MYSQL],
  ["select * from (select (select max(email) from people) as 'Sent to') x", 'sent to', MYSQL],
  ["select (select max(email) from people) 'Sent to' limit 1", 'sent to', MYSQL],
  ["select (select max(email) from people) as sent union all select 'x'", 'sent', MYSQL],
  ["select p.'email' as shown from people p", 'shown', UNKNOWN_SYNTAX],
  ["select doc #>> '{a}' as j, email as shown, $q1$it's$q1$ as note from people", 'shown', UNKNOWN_SYNTAX],
  ["select 1 # 2 as x, email as shown from people /* a /* b */ don't */", 'shown', UNKNOWN_SYNTAX],
])('%s passes it on as "%s"', (query, alias, syntax) => {
  const names = taintedNames(query, ['email'], syntax);
  expect(names).toContain(alias);
  expect(names).not.toContain('id');
});
