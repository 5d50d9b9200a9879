// A warehouse with no constraints: 500 days of a shop that grows, with quiet weekends, refunds, gaps and a business-day feed.
const pick = (values, skew = 1) =>
  `(array['${values.join("','")}'])[1 + floor(${values.length} * random() ^ ${skew})::int]`;
const NORMAL = 'sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())';
const DAYS = "generate_series(date '2025-09-01', date '2027-01-13', '1 day') d";
const rowsOfEach = (mean) =>
  `lateral generate_series(1, (${mean} * exp(0.08 * ${NORMAL}) + sqrt(${mean}) * ${NORMAL})::int) n`;

export const shop = {
  sql: (seed) => `select setseed(${seed / 1e6});
    create table stores as select i as id, 'Store ' || chr(64 + i) as name, ${pick(['north', 'south', 'east'])} as region,
      date '2012-01-01' + (random() * 4000)::int as opened_on from generate_series(1, 12) i;
    create table products as select 'P-' || lpad(i::text, 5, '0') as sku, initcap(substr(md5(i::text), 1, 8)) as name,
      ${pick(['Garden', 'Kitchen', 'Toys', 'Office', 'Sports', 'Pets'], 2)} as category, round(exp(2.5 + 0.8 * ${NORMAL})::numeric, 2) as list_price,
      case when random() < 0.8 then round((random() * 9)::numeric, 1) end as weight_kg from generate_series(1, 900) i;
    create table customers as select i as id, ${pick(['Ann', 'Bo', 'Cy', 'Dee', 'Eli'])} || ' ' || ${pick(['Marsh', 'Novak', 'Okoye', 'Pires'])} as name,
      'c' || i || '@example.com' as email, case when random() < 0.7 then '+44 7700 9' || lpad(i::text, 5, '0') end as phone,
      ${pick(['GB', 'IE', 'DE', 'FR', 'NL', 'ES', 'PT', 'SE'], 3)} as country, 1 + (random() * 5000)::int as address_id from generate_series(1, 6000) i;
    create table orders as select row_number() over (order by at) as order_id, 1 + floor(6000 * random() ^ 1.5)::int as customer_id,
      1 + floor(12 * random())::int as store_id, ${pick(['paid', 'shipped', 'returned', 'cancelled'], 2.5)} as status,
      case when random() < 0.15 then 'SALE' || (random() * 900)::int end as coupon, net, round(net * 0.2, 2) as tax, net + round(net * 0.2, 2) as total,
      at as created_at, case when random() < 0.9 then at + random() * interval '3 days' end as shipped_at
      from (select d::timestamp + random() * interval '1 day' as at, round(exp(3.6 + 0.9 * ${NORMAL})::numeric, 2) as net
        from ${DAYS}, ${rowsOfEach("((60 + (d::date - date '2025-09-01') / 12.0) * case when extract(isodow from d) > 5 then 0.6 else 1 end)")}) o;
    create table order_items as select order_id, line_no, sku, quantity, price as unit_price, quantity * price as amount
      from (select order_id, line_no, 'P-' || lpad((1 + floor(900 * random()))::text, 5, '0') as sku, 1 + floor(4 * random() ^ 3)::int as quantity,
        round(exp(2.5 + 0.8 * ${NORMAL})::numeric, 2) as price from orders, generate_series(1, 1 + (order_id % 3)::int) line_no) l;
    create table ledger_entries as select md5(random()::text)::uuid as id, d::date as booked_on, ${pick(['card', 'bank', 'cash'])} as method,
      round((case when random() < 0.06 then -1 else 1 end * exp(4 + ${NORMAL}))::numeric, 2) as amount
      from ${DAYS}, ${rowsOfEach('(45 + 0 * extract(day from d))')} where extract(isodow from d) < 6;
    create view daily_sales as select created_at::date as day, store_id, sum(total) as revenue from orders group by 1, 2`,
  timed: { orders: 'created_at', ledger_entries: 'booked_on' },
  details: { order_items: 'orders' },
  references: [
    'orders.customer_id customers',
    'orders.store_id stores',
    'order_items.order_id orders',
    'order_items.sku products',
  ],
  amounts: ['orders.total', 'order_items.unit_price', 'products.list_price', 'ledger_entries.amount'],
  orderedDates: ['orders.created_at shipped_at'],
  categories: ['orders.status', 'products.category', 'customers.country', 'ledger_entries.method', 'stores.region'],
};
