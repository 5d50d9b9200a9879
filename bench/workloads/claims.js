// Insurance claims, unlike the orders on purpose: a key of text and a number, floats, dates, quoted prose with accents, columns
// that are mostly empty, rules with filters and groups, and faults that overlap and are several times as common.
import { duck } from '../support.js';

const MEMBERS = 30_000;
const KINDS = ['dental', 'optical', 'hospital', 'pharmacy', 'physio', 'travel', 'other'];
const POSTCODE = '^[A-Z]{1,2}[0-9]{1,2} [0-9][A-Z]{2}$';

/** The periods are primes. */
const EVERY = {
  member_required: 4001,
  member_known: 2003,
  kind_values: 5003,
  tooth_required: 701,
  weight_range: 1009,
  postcode_pattern: 1499,
  note_length: 9001,
  settled_in_order: 997,
  line_unique: 7001,
};
const has = (fault) => `i % ${EVERY[fault]} = 1`;
const oneOf = (values, step = 'i') => `(array['${values.join("','")}'])[1 + ${step} % ${values.length}]`;
const scattered = (range) => `(i * 2654435761 % 4294967291 % ${range})`;
const daysAgo = (days) => `current_date - cast(${days} as integer)`;

const selectMain = (rows) => `
  select 'CL/' || (7000000 + (i - i % 3) * 37 % 99999989) as claim,
    case when ${has('line_unique')} and i % 3 > 0 then 1 else 1 + i % 3 end as line,
    case when ${has('member_required')} then null when ${has('member_known')} then 'M0' else 'M' || (1 + ${scattered(MEMBERS)}) end as member,
    case when ${has('kind_values')} then 'Dental' else ${oneOf(KINDS)} end as kind,
    case when i % ${KINDS.length} = 0 and not ${has('tooth_required')} then 11 + i % 37 end as tooth,
    cast(case when ${has('weight_range')} then -1 else ${scattered(9000)} * 0.125 end as double precision) as weight,
    case when ${has('postcode_pattern')} then 'unknown' else ${oneOf(['N', 'SW', 'EH', 'BS', 'G'])} || (1 + i % 29) || ' ' || i % 10 || 'AB' end as postcode,
    case when ${has('note_length')} then repeat('ž', 121) when i % 4 = 0 then ${oneOf(['Zoë called, will resend', 'See "form B"', 'Příloha chybí'])} end as note,
    ${daysAgo(`1 + ${scattered(400)}`)} as received,
    case when ${has('settled_in_order')} then ${daysAgo(500)} when i % 5 < 2 then ${daysAgo(0)} end as settled
  from generate_series(cast(1 as bigint), ${rows}) g(i)`;

const rulesFor = (members) => [
  ...['claim', 'member', 'received'].map((field) => ({ name: `${field}_required`, kind: 'required', field })),
  { name: 'tooth_required', kind: 'required', field: 'tooth', where: "kind = 'dental'" },
  { name: 'tooth_range', kind: 'range', field: 'tooth', min: 11, max: 48 },
  { name: 'weight_range', kind: 'range', field: 'weight', min: 0 },
  { name: 'kind_values', kind: 'values', field: 'kind', allowed: KINDS },
  { name: 'postcode_pattern', kind: 'pattern', field: 'postcode', match: POSTCODE },
  { name: 'note_length', kind: 'length', field: 'note', max: 120 },
  { name: 'settled_in_order', kind: 'expression', expect: '{settled} >= {received}' },
  { name: 'line_unique', kind: 'unique', fields: ['claim', 'line'] },
  { name: 'member_known', kind: 'reference', field: 'member', in: { table: members, column: 'code' } },
  { name: 'mean_weight', kind: 'metric', metric: 'mean', field: 'weight', groupBy: ['kind'], max: 1000 },
  { name: 'fresh', kind: 'freshness', field: 'received', maxAge: '3d' },
];

function oneQuery(lacks = '!~') {
  const conditions = {
    ...Object.fromEntries(['claim', 'member', 'received'].map((field) => [`${field}_required`, `${field} is null`])),
    tooth_required: "kind = 'dental' and tooth is null",
    tooth_range: 'tooth not between 11 and 48',
    weight_range: 'weight < 0',
    kind_values: `kind not in ('${KINDS.join("','")}')`,
    postcode_pattern: `postcode ${lacks} '${POSTCODE}'`,
    note_length: 'char_length(note) > 120',
    settled_in_order: 'settled < received',
  };
  return `select ${Object.entries(conditions).map(([name, sql]) => `count(case when ${sql} then 1 end) as ${name}`)},
    count(*) as _rows, max(received) as _newest,
    (select max(mean) from (select avg(weight) as mean from claims group by kind) g) as _heaviest,
    (select sum(n) from (select count(*) as n from claims group by claim, line having count(*) > 1) d) as line_unique,
    (select count(member) from claims c where not exists (select 1 from members m where m.code = c.member)) as member_known
    from claims`;
}

const selectOther = `select 'M' || i as code from generate_series(1, ${MEMBERS}) g(i)`;

export const claims = {
  name: 'claims',
  other: 'members',
  key: ['claim', 'line'],
  selectMain,
  selectOther,
  indexes: 'alter table members add primary key (code)',
  mariadbTables: `create table members (code varchar(12)); create table claims (claim varchar(20), line int, member varchar(12),
    kind varchar(12) collate utf8mb4_bin, tooth int, weight double, postcode varchar(10), note text, received date, settled date)`,
  rulesFor,
  oneQuery,
  /** Its faults overlap, so plain SQL counts them. */
  async expectedCounts(rows) {
    const [counts] = await duck(
      `create table claims as ${selectMain(rows)}; create table members as ${selectOther}; ${oneQuery()}`,
    );
    return Object.fromEntries(
      Object.entries(counts).flatMap(([name, count]) => (name.startsWith('_') ? [] : [[name, Number(count)]])),
    );
  },
};
