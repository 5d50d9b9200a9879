// A road haulier's warehouse with no constraints: 280 days, singular table names, abbreviated columns, no work on Sundays,
// invoices on business days and fuel cards every day.
const pick = (values, skew = 1) =>
  `(array['${values.join("','")}'])[1 + floor(${values.length} * random() ^ ${skew})::int]`;
const NORMAL = 'sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())';
const DAYS = "generate_series(date '2026-02-02', date '2026-11-08', '1 day') d";
const rowsOfEach = (mean) =>
  `lateral generate_series(1, ((${mean}) * exp(0.1 * ${NORMAL}) + sqrt(${mean}) * ${NORMAL} + 0 * extract(day from d))::int) n`;
const DEPOTS = ['BHM', 'MAN', 'LDS', 'GLA', 'BRS', 'NCL', 'SOU', 'CDF', 'NRW'];
const account = "'AC' || (10001 + floor(700 * random() ^ 2))::text";
const fleetNumber = '301 + floor(140 * random())::int';

export const freight = {
  sql: (seed) => `select setseed(${seed / 1e6});
    create table depot as select code as depot_cd, code || ' hub' as depot_nm, 4 + (random() * 20)::int as dock_cnt
      from unnest(array['${DEPOTS.join("','")}']) code;
    create table shipper as select 'AC' || (10000 + i) as acct_no, initcap(substr(md5(i::text), 1, 7)) || ' ' || ${pick(['Ltd', 'PLC', 'LLP'], 3)} as trading_nm,
      'accounts@s' || i || '.example.com' as billing_email, ${pick(['NET30', 'NET14', 'NET60', 'PREPAID'], 2)} as terms_cd,
      case when random() < 0.85 then 500.00 * (1 + floor(40 * random() ^ 2)::int) end as credit_limit_amt,
      date '2014-01-01' + (i * 5.5 + random() * 5)::int as signed_dt from generate_series(1, 700) i;
    create table vehicle as select 300 + i as fleet_no, upper(substr(md5('v' || i), 1, 7)) as reg_mark, ${pick(['Rigid', 'Artic', 'Van', 'Reefer'], 1.5)} as body_type,
      ${pick(DEPOTS)} as home_depot, 2015 + floor(11 * random())::int as build_yr, random() < 0.3 as tail_lift_flg from generate_series(1, 140) i;
    create table consignment as select 7000000 + row_number() over (order by at) as con_no, ${account} as acct_no, ${pick(DEPOTS, 1.5)} as orig_depot_cd,
      ${pick(DEPOTS)} as dest_depot_cd, ${pick(['Economy', 'Next day', 'Timed', 'Same day'], 2)} as svc_level, round(exp(5 + ${NORMAL})::numeric, 1) as gross_kg,
      base as freight_amt, round(base * 0.085, 2) as fuel_levy_amt, base + round(base * 0.085, 2) as charge_amt,
      case when random() < 0.35 then 'PO' || (random() * 1e6)::int end as cust_ref, at as booked_ts,
      at::date + 1 + floor(4 * random() ^ 2)::int as promised_dt
      from (select date_trunc('second', d::timestamp + interval '7 hours' + random() * interval '11 hours') as at, round((25 + exp(4 + 0.7 * ${NORMAL}))::numeric, 2) as base
        from ${DAYS}, ${rowsOfEach('case when extract(isodow from d) = 6 then 18 else 62 end')} where extract(isodow from d) < 7) c;
    create table con_leg as select con_no, leg_seq, ${fleetNumber} as fleet_no, ${pick(['Trunk', 'Collect', 'Deliver'])} as leg_type,
      round(exp(4 + 0.6 * ${NORMAL})::numeric, 1) as dist_km, case when random() < 0.92 then round(exp(3 + 0.5 * ${NORMAL})::numeric, 2) end as cost_amt
      from consignment, generate_series(1, 1 + (con_no % 5 < 3)::int + (con_no % 7 = 0)::int) leg_seq;
    create table fuel_txn as select md5(random()::text)::uuid as txn_guid, ${fleetNumber} as vehicle_no, at as pumped_ts, ${pick(['Diesel', 'HVO', 'AdBlue'], 4)} as product,
      litres, price as ppl, round(litres * price, 2) as paid_amt, case when random() < 0.75 then (20000 + random() * 400000)::int end as odo_km
      from (select date_trunc('minute', d::timestamp + random() * interval '1 day') as at, round((30 + 250 * random())::numeric, 2) as litres,
        round((1.42 + 0.08 * sin(extract(doy from d) / 40) + 0.1 * random())::numeric, 3) as price
        from ${DAYS}, ${rowsOfEach('case when extract(isodow from d) > 5 then 12 else 34 end')}) f;
    create table sales_inv as select 'SI/' || lpad(row_number() over (order by d)::text, 6, '0') as inv_no, ${account} as bill_to_acct, d::date as inv_dt,
      d::date + (array[30, 14, 60])[1 + floor(3 * random() ^ 2)::int] as due_dt, ${pick(['GBP', 'EUR'], 6)} as ccy, net as net_amt, round(net * 0.2, 2) as vat_amt
      from (select d, round(exp(6 + 0.9 * ${NORMAL})::numeric, 2) as net from ${DAYS}, ${rowsOfEach('22')} where extract(isodow from d) < 6) i`,
  timed: { consignment: 'booked_ts', fuel_txn: 'pumped_ts', sales_inv: 'inv_dt' },
  details: { con_leg: 'consignment' },
  references: [
    'vehicle.home_depot depot',
    'consignment.acct_no shipper',
    'consignment.orig_depot_cd depot',
    'consignment.dest_depot_cd depot',
    'con_leg.con_no consignment',
    'con_leg.fleet_no vehicle',
    'fuel_txn.vehicle_no vehicle',
    'sales_inv.bill_to_acct shipper',
  ],
  amounts: [
    'consignment.charge_amt',
    'con_leg.cost_amt',
    'fuel_txn.paid_amt',
    'sales_inv.net_amt',
    'shipper.credit_limit_amt',
  ],
  orderedDates: ['consignment.booked_ts promised_dt', 'sales_inv.inv_dt due_dt'],
  categories: [
    'shipper.terms_cd',
    'vehicle.body_type',
    'consignment.svc_level',
    'con_leg.leg_type',
    'fuel_txn.product',
    'sales_inv.ccy',
  ],
};
