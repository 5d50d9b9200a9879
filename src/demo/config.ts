/** `stocktaking` is a day of the week, as cron counts them. */
export const demoConfig = (
  smtpUrl: string,
  stocktaking: number,
): string => `smtp: { url: '${smtpUrl}', from: Assay <assay@example.com> }

target: 99.5
sources:
  shop: { type: files, path: ./data, delimiter: ',', headerRow: 1 }
  warehouse: { type: files, path: ./data }

fields:
  email: { type: text, sensitive: true }
  postcode: { type: text }
  net: { type: number }
  tax: { type: number }
  total: { type: number }
  quantity: { type: integer }

fieldSets:
  amounts: [net, tax, total]

metrics:
  revenue: { sql: 'sum({total})' }

rules:
  amounts_present: { kind: required, each: amounts }
  total_adds_up:
    kind: expression
    expect: '{total} = {net} + {tax}'
    description: The total of an order is its net amount plus tax.
    runbook: https://wiki.example.com/order-totals
  postcode_known:
    kind: reference
    field: postcode
    in: { table: postcodes.csv, column: code }
    warnAbove: 0
    failAbove: 5%

ruleSets:
  invoice: [amounts_present, total_adds_up]

owners:
  finance: { email: finance@example.com }
  marketing: { email: marketing@example.com }
  logistics: { email: logistics@example.com }

defaults:
  source: shop
  schedule: '0 2 * * *'
  remindAfter: 30d

tasks:
  orders:
    table: orders.csv
    key: [id]
    owner: finance
    tags: [gold]
    segments: [channel, country, placed_at]
    bind: { total: gross_amount }
    rules:
      - invoice
      - { name: id_unique, kind: unique, field: id }
      - { name: customer_known, kind: reference, field: customer_id, in: { table: customers.csv, column: id } }
      - { name: status_known, kind: values, field: status, allowed: [paid, shipped, delivered], warnAbove: 0 }
      - { name: revenue_plausible, kind: metric, metric: revenue, min: 80000, max: 200000 }
      - { name: orders_fresh, kind: freshness, field: placed_at, maxAge: 2d }

  customers:
    table: customers.csv
    key: [id]
    owner: marketing
    schedule: '0 2 * * 1'
    bind: { postcode: zip }
    rules:
      - postcode_known
      - { name: email_present, kind: required, field: email, warnAbove: 1%, failAbove: 10% }
      - { name: email_valid, kind: pattern, field: email, match: '^\\S+@\\S+$', warnAbove: 0, failAbove: 8% }
      - { name: segment_known, kind: values, field: segment, allowed: [private, business] }

  stock:
    source: warehouse
    table: stock.csv
    schedule: '0 2 * * ${stocktaking}'
    key: [sku]
    segments: [region]
    owner: logistics
    rules:
      - { name: quantity_not_negative, kind: range, field: quantity, min: 0, dimension: accuracy }
      - { name: sku_well_formed, kind: pattern, field: sku, match: '^SKU-\\d{4}$' }
      - { name: regions_stocked, kind: metric, metric: sum, field: quantity, groupBy: region, min: 5000 }
      - { name: count_fresh, kind: freshness, field: counted_on, maxAge: 2d }

  visits:
    table: visits.csv
    key: [id]
    owner: marketing
    window: { field: visited_at, size: day }
    segments: [device]
    rules:
      - { name: visits_usual, kind: anomaly, metric: row_count }

  reorders:
    source: warehouse
    table: reorders.csv
    schedule: '0 2 * * ${stocktaking}'
    owner: logistics
    dependsOn: [stock]
    rules:
      - { name: amount_plausible, kind: range, field: amount, max: 200 }

  stock_value:
    source: warehouse
    table: stock_value.csv
    schedule: '0 2 * * ${stocktaking}'
    owner: finance
    tags: [gold]
    dependsOn: [stock]
    rules:
      - { name: value_not_negative, kind: range, field: value, min: 0 }

  shop_window:
    table: shop_window.csv
    schedule: '0 2 * * ${stocktaking}'
    owner: marketing
    dependsOn: [reorders]
    rules:
      - { name: ships_soon, kind: range, field: ships_in_days, max: 10 }
`;
