// Orders of 12 columns, 20 checks, and faults planted at known intervals, so that every count can be worked out.
export const CUSTOMERS = 100_000;
export const DAYS = 60;
const REQUIRED = ['id', 'customer_id', 'status', 'email', 'total', 'placed_at'];
const STATUSES = ['new', 'paid', 'sent', 'closed'];
const COUNTRIES = ['DE', 'FR', 'GB', 'NL', 'US'];
const EMAIL = '^[^@ ]+@[^@ ]+\\.[a-z]+$';
const SKU = '^SKU-[0-9]{5}$';

/** Every nth row has the fault. Each has a remainder of its own, so no row has two. */
const PLANTED = [
  'email_required',
  'status_required',
  'quantity_range',
  'discount_range',
  'status_values',
  'email_pattern',
  'sku_pattern',
  'balance',
  'id_unique',
  'customer_known',
];
const EVERY = 10_000;
const has = (fault) => `i % ${EVERY} = ${PLANTED.indexOf(fault) * 10 + 5}`;
const net = (isDirty) =>
  isDirty ? '(case when i % 5 = 1 then -1 else 1 end * (1 + i * 37 % 100000))' : 'i * 37 % 100000';
const oneOf = (values) => `(array['${values.join("','")}'])[1 + i % ${values.length}]`;

const expectedCounts = (rows) =>
  Object.fromEntries(
    [...Object.keys(conditions()), 'id_unique', 'customer_known'].map((name) => [
      name,
      PLANTED.includes(name) ? ((name === 'id_unique' ? 2 : 1) * rows) / EVERY : 0,
    ]),
  );

/** PostgreSQL and DuckDB both run this. The rows end today, in order of time. */
export const ordersSql = (rows, { hasKey, isDirty } = {}) => `
  select case when ${!hasKey && has('id_unique')} then i - 1 else i end as id,
    case when ${has('customer_known')} then -1 else 1 + i * 7919 % ${CUSTOMERS} end as customer_id,
    case when ${has('status_required')} then null when ${has('status_values')} then 'lost' else ${oneOf(STATUSES)} end as status,
    ${oneOf(COUNTRIES)} as country,
    case when ${has('email_required')} then null when ${has('email_pattern')} then 'nobody' else 'user' || i * 31 % 900001 || '@example.com' end as email,
    case when ${has('sku_pattern')} then 'SKU_12345' when ${!!isDirty} and i % 2 = 0 then null else 'SKU-' || (10000 + i * 13 % 90000) end as sku,
    case when ${has('quantity_range')} then 0 else 1 + i % 20 end as quantity,
    cast(case when ${has('discount_range')} then 1.5 else i % 50 * 0.01 end as decimal(4, 2)) as discount,
    cast(${net(isDirty)} * 0.01 as decimal(12, 2)) as net,
    cast(i * 11 % 20000 * 0.01 as decimal(12, 2)) as tax,
    cast((${net(isDirty)} + i * 11 % 20000 + case when ${has('balance')} then 1 else 0 end) * 0.01 as decimal(12, 2)) as total,
    cast(current_date as timestamp) - cast(floor((${rows} - i) * ${(DAYS * 86400) / rows}) + 1 as integer) * interval '1 second' as placed_at
  from generate_series(cast(1 as bigint), ${rows}) g(i)`;
export const customersSql = `select i as id from generate_series(cast(1 as bigint), ${CUSTOMERS}) g(i)`;

export const rulesFor = (customers) => [
  ...REQUIRED.map((field) => ({ name: `${field}_required`, kind: 'required', field })),
  { name: 'quantity_range', kind: 'range', field: 'quantity', min: 1, max: 100 },
  { name: 'discount_range', kind: 'range', field: 'discount', min: 0, max: 1 },
  { name: 'net_range', kind: 'range', field: 'net', min: 0 },
  { name: 'status_values', kind: 'values', field: 'status', allowed: STATUSES },
  { name: 'country_values', kind: 'values', field: 'country', allowed: COUNTRIES },
  { name: 'email_pattern', kind: 'pattern', field: 'email', match: EMAIL },
  { name: 'sku_pattern', kind: 'pattern', field: 'sku', match: SKU },
  { name: 'country_length', kind: 'length', field: 'country', min: 2, max: 2 },
  { name: 'email_length', kind: 'length', field: 'email', max: 100 },
  { name: 'balance', kind: 'expression', expect: '{total} = {net} + {tax}' },
  { name: 'id_unique', kind: 'unique', fields: ['id'] },
  { name: 'customer_known', kind: 'reference', field: 'customer_id', in: { table: customers, column: 'id' } },
  { name: 'row_count', kind: 'metric', metric: 'row_count', min: 1 },
  { name: 'fresh', kind: 'freshness', field: 'placed_at', maxAge: '3d' },
];

const conditions = (lacks = '!~') => ({
  ...Object.fromEntries(REQUIRED.map((field) => [`${field}_required`, `${field} is null`])),
  quantity_range: 'quantity not between 1 and 100',
  discount_range: 'discount not between 0 and 1',
  net_range: 'net < 0',
  status_values: `status not in ('${STATUSES.join("','")}')`,
  country_values: `country not in ('${COUNTRIES.join("','")}')`,
  email_pattern: `email ${lacks} '${EMAIL.replace('\\.', '[.]')}'`,
  sku_pattern: `sku ${lacks} '${SKU}'`,
  country_length: 'length(country) <> 2',
  email_length: 'length(email) > 100',
  balance: 'total <> net + tax',
});
const ORPHANS =
  'select count(*) as customer_known from orders o where not exists (select 1 from customers c where c.id = o.customer_id)';
const SET_MEASURES = ['count(*) as _rows', 'max(placed_at) as _newest'];

export const orders = {
  name: 'orders',
  other: 'customers',
  key: ['id'],
  selectMain: ordersSql,
  selectOther: customersSql,
  indexes: 'alter table customers add primary key (id); create index placed on orders (placed_at)',
  mariadbTables: `create table customers (id bigint); create table orders (id bigint, customer_id bigint, status varchar(10), country varchar(2),
    email varchar(200), sku varchar(20), quantity bigint, discount decimal(4, 2), net decimal(12, 2), tax decimal(12, 2), total decimal(12, 2), placed_at datetime)`,
  rulesFor,
  expectedCounts,
  /** Each planted key occurs twice, so twice the surplus is the number of failing rows. */
  oneQuery: (lacks) =>
    `select ${Object.entries(conditions(lacks)).map(([name, sql]) => `count(case when ${sql} then 1 end) as ${name}`)}, ${SET_MEASURES},
     2 * (count(id) - count(distinct id)) as id_unique, (${ORPHANS}) as customer_known from orders`,
  queryPerRule: () => [
    ...Object.entries(conditions()).map(([name, sql]) => `select count(*) as ${name} from orders where ${sql}`),
    ...SET_MEASURES.map((measure) => `select ${measure} from orders`),
    'select sum(n) as id_unique from (select count(*) as n from orders group by id having count(*) > 1) d',
    ORPHANS,
  ],
};
