// Generated tables whose true duplicates are known. Each row starts with the number of the thing that it describes.
import { seededRandom } from '../../dist/support/random.js';
import { invoices, restaurants, suppliers } from './held-out.js';
import { contacts, jobs, vehicles, voters } from './look-alikes.js';

const SOUNDS = ['bcdfghjklmnprstvwz', 'aeiou', 'lnrstm'];

class Maker {
  constructor(seed) {
    this.random = seededRandom(seed);
  }

  chance = (share) => this.random() < share;
  below = (limit) => Math.floor(this.random() * limit);
  any = (items) => items[this.below(items.length)];
  /** The first are far commoner than the last, as names and towns are. */
  skewed = (items) => items[Math.floor(10 * (1 + items.length / 10) ** this.random()) - 10];
  digits = (count) => Array.from({ length: count }, () => this.below(10)).join('');
  many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

  word(syllables = 2 + this.below(2)) {
    const [starts, vowels, ends] = SOUNDS;
    return this.many(
      syllables,
      () => this.any(starts) + this.any(vowels) + (this.chance(0.4) ? this.any(ends) : ''),
    ).join('');
  }

  words = (count) => this.many(count, () => this.word());

  mistyped(text) {
    const at = this.below(text.length);
    if (/\d/.test(text[at])) return text.slice(0, at) + this.below(10) + text.slice(at + 1);
    if (!/[a-z]/i.test(text[at])) return text;
    const letter = this.any('abcdefghiklmnoprstu');
    const slips = ['', letter, text[at] + letter].map((slip) => text.slice(0, at) + slip + text.slice(at + 1));
    return this.any([...slips, text.slice(0, at) + (text[at + 1] ?? '') + text[at] + text.slice(at + 2)]);
  }

  /** Adds one to three flawed copies of some things, and shuffles the rows. */
  withCopies(count, share, things, flaw) {
    const rows = [];
    for (let id = 0; rows.length < count; id++) {
      const thing = things.next().value;
      rows.push([id, ...thing]);
      const copies = this.chance(share) ? 1 + this.chance(0.3) + this.chance(0.1) : 0;
      for (let copy = 0; copy < copies; copy++)
        rows.push([
          id,
          ...flaw([...thing]).map((text) =>
            this.chance(0.04) ? '' : text && this.chance(0.12) ? this.mistyped(text) : text,
          ),
        ]);
    }
    for (let at = rows.length - 1; at > 0; at--) {
      const other = this.below(at + 1);
      [rows[at], rows[other]] = [rows[other], rows[at]];
    }
    return rows.slice(0, count);
  }
}

/** Households share a surname and an address, and a postcode gives the town and the region. Some copies have moved. */
function people(make, count, share) {
  const [givens, surnames, streets] = [2000, 30_000, 8000].map(make.words);
  const regions = make.words(8);
  const towns = make.many(1500, (index) => ({
    name: make.word(),
    region: make.any(regions),
    code: 10_000 + 50 * index,
  }));
  const born = (year) => new Date(Date.UTC(year, 0, 1 + make.below(3000))).toISOString().slice(0, 10);
  const address = () => {
    const town = make.skewed(towns);
    const street = `${1 + make.below(120)} ${make.skewed(streets)} ${make.any(['street', 'road', 'lane', 'avenue'])}`;
    return [street, town.name, `${town.code + make.below(4)}`, town.region];
  };
  function* things() {
    for (;;) {
      const [surname, home, year] = [make.skewed(surnames), address(), 1935 + make.below(50)];
      const names = new Set(make.many(make.any([1, 1, 2, 2, 3, 4, 5]), () => make.skewed(givens)));
      for (const [index, given] of [...names].entries())
        yield [given, make.chance(0.15) ? make.skewed(surnames) : surname, born(year + (index > 1 ? 28 : 0)), ...home];
    }
  }
  const rows = make.withCopies(count, share, things(), (row) => {
    /* eslint-disable no-dupe-else-if -- each condition is a new draw */
    if (make.chance(0.04)) [row[0], row[1]] = [row[1], row[0]];
    else if (make.chance(0.04)) row[0] = row[0][0];
    else if (make.chance(0.04)) row[1] = make.skewed(surnames);
    else if (make.chance(0.08)) row.splice(3, 4, ...address());
    /* eslint-enable no-dupe-else-if */
    if (make.chance(0.3)) row[3] = row[3].replace('street', 'st').replace('road', 'rd').replace('avenue', 'ave');
    return row;
  });
  return { fields: ['given_name', 'surname', 'born', 'street', 'town', 'postcode', 'region'], rows };
}

/** Some share a building, and chains have branches. */
function companies(make, count, share) {
  const [names, trades, streets, towns] = [20_000, 60, 3000, 200].map(make.words);
  const forms = ['Ltd', 'Limited', 'Inc.', 'GmbH', 'and Sons', ''];
  const address = () => [`${1 + make.below(300)} ${make.skewed(streets)} street`, make.skewed(towns)];
  const [buildings, chains] = [
    make.many(count / 40, address),
    make.many(count / 100, () => `${make.word()} ${make.any(trades)}`),
  ];
  function* things() {
    for (;;) {
      const name = make.chance(0.08)
        ? make.any(chains)
        : `${make.any(names)} ${make.skewed(trades)} ${make.any(forms)}`;
      yield [
        name.trim(),
        ...(make.chance(0.15) ? make.any(buildings) : address()),
        `0${make.digits(3)} ${make.digits(6)}`,
      ];
    }
  }
  const rows = make.withCopies(count, share, things(), ([name, street, town, phone]) => [
    make.chance(0.4) ? `${name.split(' ').slice(0, 2).join(' ')} ${make.any(forms)}`.trim().toUpperCase() : name,
    make.chance(0.4) ? street.replace('street', 'St.') : street,
    town,
    make.chance(0.1) ? `0${make.digits(9)}` : make.chance(0.3) ? phone.replace(/^0/, '+44 ') : phone,
  ]);
  return { fields: ['name', 'street', 'town', 'phone'], rows };
}

/** As test accounts and devices are named: each differs from many others in one digit, in several fields at once. */
function numbered(make, count, share) {
  const towns = make.words(12);
  function* things() {
    for (let number = 1000; ; number++)
      yield [`Customer ${number}`, `user${number}@example.com`, `555-01${number}`, towns[number % 12]];
  }
  return { fields: ['name', 'email', 'phone', 'town'], rows: make.withCopies(count, share, things(), (row) => row) };
}

/** A model comes in several sizes and colours, which are different products. */
function products(make, count, share) {
  const [brands, kinds, colours] = [150, 80, 10].map(make.words);
  function* things() {
    for (;;) {
      const [brand, kind, line, price] = [make.skewed(brands), make.skewed(kinds), make.word(), 5 + make.below(400)];
      for (const size of [250, 500, 750, 1000].slice(0, 1 + make.below(4)))
        yield [
          `${brand} ${line} ${kind} ${make.any(colours)} ${size} ml`,
          brand,
          kind,
          `${price + size / 50}.99`,
          `${line.slice(0, 2)}-${make.digits(5)}`,
        ];
    }
  }
  const rows = make.withCopies(count, share, things(), ([title, brand, kind, price, code]) => [
    make.chance(0.3) ? title.replace(`${brand} `, '') : make.chance(0.3) ? title.replace(' ml', 'ml') : title,
    brand,
    make.chance(0.2) ? make.any(kinds) : kind,
    make.chance(0.15) ? `${parseInt(price) + 1 + make.below(9)}.00` : price,
    make.chance(0.3) ? code.replace('-', '').toUpperCase() : code,
  ]);
  return { fields: ['title', 'brand', 'category', 'price', 'code'], rows };
}

/** The same authors write several papers, with words in common, for the same venue. */
function papers(make, count, share) {
  const [terms, givens, surnames] = [6000, 500, 8000].map(make.words);
  const venues = make.many(30, () => make.many(4, () => make.skewed(terms)).join(' '));
  function* things() {
    for (;;) {
      const team = make.many(1 + make.below(4), () => `${make.skewed(givens)} ${make.skewed(surnames)}`);
      const [topic, venue, year] = [make.many(2, () => make.skewed(terms)), make.skewed(venues), 1990 + make.below(30)];
      for (let paper = make.below(4); paper >= 0; paper--) {
        const title = [...make.many(2 + make.below(6), () => make.skewed(terms)), ...topic].join(' ');
        yield [title, team.join(', '), make.chance(0.5) ? venue : make.skewed(venues), `${year + make.below(3)}`];
      }
    }
  }
  const rows = make.withCopies(count, share, things(), ([title, authors, venue, year]) => [
    make.chance(0.1) ? `${title} (extended abstract)` : title,
    make.chance(0.4)
      ? authors.replace(/(\w)\w+ (\w+)/g, '$1. $2')
      : make.chance(0.3)
        ? authors.split(', ').reverse().join(', ')
        : authors,
    make.chance(0.5) ? venue.replace(/(\w)\w+ ?/g, '$1').toUpperCase() : venue,
    year,
  ]);
  return { fields: ['title', 'authors', 'venue', 'year'], rows };
}

const KINDS = {
  people,
  companies,
  numbered,
  products,
  papers,
  voters,
  contacts,
  restaurants,
  suppliers,
  vehicles,
  invoices,
  jobs,
};

/** `share` of the things have copies. */
export const generated = (kind, count, share, seed = 1) => KINDS[kind](new Maker(seed), count, share);
