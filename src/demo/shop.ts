import { DateTime } from 'luxon';
import { seededRandom } from '../support/random.js';

export const DEMO_DAYS = 90;
/** The stock is checked once a week, and with this night's weekday each of its faults is met. */
export const STOCKTAKING_DAY = DEMO_DAYS - 3;

const POSTCODES = 60;
const postcodeOf = (index: number): string => String(1010 + (index % POSTCODES) * 130).padStart(5, '0');
const REGIONS = ['north', 'south', 'east', 'west'];
const CHANNELS = ['app', 'app', 'web', 'web', 'store'];
const COUNTRIES = ['DE', 'DE', 'DE', 'FR', 'AT'];
const DEVICES = ['phone', 'phone', 'desktop', 'desktop', 'tablet'];
const VISITS_A_DAY = 200;
const CUSTOMERS = 800;
const ORDERS_A_DAY = 40;
const DAYS_KEPT = 30;

const between = (day: number, first: number, last: number): boolean => day >= first && day <= last;
const oneOf = (choices: string[], random: () => number): string =>
  String(choices[Math.floor(random() * choices.length)]);
const money = (cents: number): string => (cents / 100).toFixed(2);
const csv = (header: string, rows: (string | number)[][]): string =>
  `${[header, ...rows.map((row) => row.join(','))].join('\n')}\n`;

/** By the first runs, by the weekly ones, or by a visitor. */
const isStockRead = (day: number): boolean => day === 0 || (STOCKTAKING_DAY - day) % 7 === 0 || day === DEMO_DAYS - 1;

/** The files of an imaginary shop that are new on one night. Day 0 is the first night, and faults come and go. */
export function shopFiles(day: number, night: Date, withVisits: boolean): Record<string, string> {
  const date = DateTime.fromJSDate(night, { zone: 'utc' });
  return {
    ...(day === 0 && { 'postcodes.csv': postcodes() }),
    'customers.csv': customers(day),
    'orders.csv': orders(day, date),
    ...(withVisits && { 'visits.csv': visits(day, date) }),
    ...(isStockRead(day) && warehouse(day, date)),
  };
}

const postcodes = (): string =>
  csv(
    'code',
    Array.from({ length: POSTCODES }, (_, index) => [postcodeOf(index)]),
  );

/** A clean-up mends old records week by week, while a careless form adds a few bad ones. */
function customers(day: number): string {
  const rows = Array.from({ length: CUSTOMERS + day * 2 }, (_, index) => {
    const random = seededRandom(index + 1);
    const hasFault = (share: number, mendedBy: number): boolean =>
      [random() < share, day < random() * mendedBy].every(Boolean);
    const address = `customer${index + 1}@example.com`;
    const [isMissing, isMistyped, isUnknown] = [hasFault(0.22, 80), hasFault(0.12, 105), hasFault(0.16, 62)];
    const email = isMissing ? '' : isMistyped ? address.replace('@', ' at ') : address;
    return [index + 1, email, isUnknown ? '99999' : postcodeOf(index), random() < 0.2 ? 'business' : 'private'];
  });
  return csv('id,email,zip,segment', rows);
}

function orders(day: number, date: DateTime): string {
  const rows = Array.from({ length: DAYS_KEPT }, (_, age) => day - age).flatMap((placed) => {
    const at = date.minus({ days: day - placed + 1 });
    const iso = at.toISODate();
    const count = Math.round(ORDERS_A_DAY * (at.weekday > 5 ? 0.55 : 1) * (0.94 + 0.12 * seededRandom(placed + 500)()));
    return Array.from({ length: count }, (_, index) => {
      const id = (placed + DAYS_KEPT) * 100 + index + 10_000;
      const random = seededRandom(id);
      const net = 500 + Math.floor(random() * 20_000);
      const tax = Math.round(net * 0.2);
      const [channel, country] = [oneOf(CHANNELS, random), oneOf(COUNTRIES, random)];
      // A release gets some totals wrong for a week. Of late, another does so for the app's orders.
      const isMiscounted =
        random() <
        (placed >= DEMO_DAYS - 3 && channel === 'app' ? 0.6 : placed >= 18 && between(day, 18, 25) ? 0.2 : 0);
      const customer =
        random() < 0.01 && between(day, 57, 60) ? 9000 + index : 1 + Math.floor(seededRandom(-id)() * CUSTOMERS);
      const usual = id % 3 === 0 ? 'paid' : id % 3 === 1 ? 'shipped' : 'delivered';
      const status = random() < 0.06 * (1 - day / 16) ? 'SHIPPED' : usual;
      return [
        id,
        customer,
        `${iso} ${String(8 + (index % 15)).padStart(2, '0')}:15:00`,
        channel,
        country,
        status,
        money(net),
        money(tax),
        money(isMiscounted ? net : net + tax),
      ];
    });
  });
  // One night, part of the file is loaded twice.
  return csv(
    'id,customer_id,placed_at,channel,country,status,net,tax,gross_amount',
    day === 41 ? [...rows, ...rows.slice(0, 120)] : rows,
  );
}

/** One day's visits come two nights late. On another, the count of phones breaks. */
function visits(day: number, date: DateTime): string {
  const days = Array.from({ length: DAYS_KEPT }, (_, age) => day - age).filter(
    (own) => own !== DEMO_DAYS - 9 || day > own + 1,
  );
  const rows = days.flatMap((own) => {
    const [at, random] = [date.minus({ days: day - own + 1 }), seededRandom(own + 900)];
    const [count, iso] = [
      Math.round(VISITS_A_DAY * (at.weekday > 5 ? 1.3 : 1) * (0.95 + 0.1 * random())),
      at.toISODate(),
    ];
    return Array.from({ length: count }, (_, index) => [
      (own + DAYS_KEPT) * 1000 + index,
      `${iso} ${String(6 + (index % 18)).padStart(2, '0')}:30:00`,
      oneOf(DEVICES, random),
      oneOf(COUNTRIES, random),
    ]).filter(([, , device]) => own !== DEMO_DAYS - 2 || device !== 'phone');
  });
  return csv('id,visited_at,device,country', rows);
}

/** All else is made from the stock, and so inherits its faults. */
function warehouse(day: number, date: DateTime): Record<string, string> {
  const rows = stock(day, date);
  const low = rows.filter(({ quantity }) => quantity < 40);
  return {
    'stock.csv': csv(
      'sku,region,quantity,counted_on',
      rows.map(({ sku, region, quantity, countedOn }) => [sku, region, quantity, countedOn]),
    ),
    'reorders.csv': csv(
      'sku,amount',
      low.map(({ sku, quantity }) => [sku, 200 - quantity]),
    ),
    'stock_value.csv': csv(
      'sku,value',
      rows.map(({ sku, quantity }) => [sku, money(1250 * quantity)]),
    ),
    'shop_window.csv': csv(
      'sku,ships_in_days',
      low.map(({ sku, quantity }) => [sku, Math.ceil((200 - quantity) / 20)]),
    ),
  };
}

function stock(day: number, date: DateTime): { sku: string; region: string; quantity: number; countedOn: string }[] {
  const countedOn = date.minus({ days: between(day, 69, 73) ? day - 66 : 1 }).toFormat('yyyy-MM-dd');
  const regions = Array.from({ length: 60 }, () => REGIONS).flat();
  return regions.map((region, index) => {
    const random = seededRandom(index * 1000 + day);
    const quantity = Math.floor(random() * 400);
    // Of late, one warehouse books its returns with the wrong sign.
    const isNegative = random() < (between(day, 8, 11) ? 0.08 : day >= DEMO_DAYS - 4 && region === 'north' ? 0.15 : 0);
    return { sku: `SKU-${1000 + index}`, region, quantity: isNegative ? -quantity - 1 : quantity, countedOn };
  });
}
