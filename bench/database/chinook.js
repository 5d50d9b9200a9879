import { readFileSync } from 'node:fs';

const REFERENCES = [
  'album.artist_id artist',
  'customer.support_rep_id employee',
  'employee.reports_to employee',
  'invoice.customer_id customer',
  'invoice_line.invoice_id invoice',
  'invoice_line.track_id track',
  'playlist_track.playlist_id playlist',
  'playlist_track.track_id track',
  'track.album_id album',
  'track.genre_id genre',
  'track.media_type_id media_type',
];

/** The Chinook sample database for PostgreSQL, by Luis Rocha. */
export const chinook = (hasConstraints) => ({
  hasConstraints,
  sql: () => readFileSync(process.env.CHINOOK, 'utf8').replace(/^[^]*\\c chinook;/, ''),
  timed: { invoice: 'invoice_date' },
  details: { invoice_line: 'invoice' },
  references: REFERENCES,
  amounts: ['invoice.total', 'invoice_line.unit_price', 'track.unit_price'],
  orderedDates: ['employee.birth_date hire_date'],
  categories: ['invoice.billing_country', 'invoice.billing_state', 'invoice.billing_city', 'customer.country'],
});
