import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { duck } from '../support.js';

export const csv = (path) => (folder) =>
  parse(readFileSync(resolve(folder, path)), { columns: true, trim: true, relax_quotes: true });

const chinook = (select) => async (folder) => {
  const dump = readFileSync(join(folder, 'chinook/chinook.sql'), 'utf8');
  const statements = dump.match(/^(CREATE TABLE|INSERT INTO)[^]*?\);\s*$/gm).join('\n');
  return duck(`${statements.replace(/([(,] ?)N'/g, "$1'")} select cast(columns(*) as varchar) from (${select})`);
};

/** Each gives its rows as objects of text. */
export const TABLES = {
  beers: csv('dirty/beers/clean.csv'),
  hospital: csv('dirty/hospital/clean.csv'),
  sales:
    chinook(`select l.invoice_line_id, l.unit_price, i.invoice_date, i.billing_city, i.billing_state, i.billing_country,
    i.customer_id, c.support_rep_id, g.name as genre, t.media_type_id from invoice_line l join invoice i using (invoice_id)
    join customer c using (customer_id) join track t using (track_id) join genre g using (genre_id) order by 1`),
  tracks: chinook('select * from track order by 1'),
  people: csv('matching/febrl2.csv'),
  sites: csv('matching/sites.csv'),
};

export const SERIES = ['us_births_cdc', 'bike_registered', 'melbourne_pedestrians', 'wiki_manning_views'];
export const seriesIn = (folder, name) => csv(`daily/${name}.csv`)(folder);
