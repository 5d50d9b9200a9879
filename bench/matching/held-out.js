// Kinds of record that the matcher was not developed on. Whoever fits it to one must move that one out of this file.
import { day } from './look-alikes.js';

/** Two guides list them in their own ways. Chains have branches, and those in a hotel share its address and phone. */
export function restaurants(make, count, share) {
  const [names, streets, cuisines] = [6000, 600, 30].map(make.words);
  const cities = make.many(25, () => [make.word(), make.digits(3)]);
  const sorts = ['cafe', 'grill', 'bistro', 'kitchen', 'restaurant', 'bar and grill', 'house', ''];
  const named = () => [
    `${make.many(1 + make.below(2), () => make.skewed(names)).join(' ')} ${make.any(sorts)}`.trim(),
    make.skewed(cuisines),
  ];
  const chains = make.many(40, named);
  function* things() {
    for (;;) {
      const [city, area] = make.skewed(cities);
      const street = `${1 + make.below(2000)} ${make.any(['', '', 'west ', 'east '])}${make.skewed(streets)} ${make.any(['street', 'avenue', 'boulevard'])}`;
      const phone = `${area}-${make.digits(3)}-${make.digits(4)}`;
      for (const [name, cuisine] of new Set(
        make.many(make.chance(0.04) ? 3 : 1, () => (make.chance(0.08) ? make.skewed(chains) : named())),
      ))
        yield [name, street, city, phone, cuisine];
    }
  }
  const rows = make.withCopies(count, share, things(), ([name, street, city, phone, cuisine]) => [
    make.chance(0.3) ? name.replace(/ (cafe|restaurant|grill)$/, '') : make.chance(0.15) ? `the ${name}` : name,
    make.chance(0.6)
      ? street
          .replace('street', 'st.')
          .replace('avenue', 'ave.')
          .replace('boulevard', 'blvd.')
          .replace(/(w|e)[ea]st /, '$1. ')
      : street,
    make.chance(0.2) ? `${city} city` : city,
    make.chance(0.08) ? phone.slice(0, 8) + make.digits(4) : phone.replace('-', '/'),
    make.chance(0.3) ? make.skewed(cuisines) : make.chance(0.2) ? `${cuisine} (new)` : cuisine,
  ]);
  return { fields: ['name', 'address', 'city', 'phone', 'cuisine'], rows };
}

/** The companies of a group share a name and a seat, but not a VAT number. Many have no VAT number or account. */
export function suppliers(make, count, share) {
  const [names, trades, streets] = [8000, 40, 1500].map(make.words);
  const forms = {
    DE: ['GmbH', 'Gesellschaft mbH'],
    FR: ['SARL', 'S.à r.l.'],
    GB: ['Ltd', 'Limited'],
    NL: ['BV', 'B.V.'],
  };
  const towns = make.many(300, () => [make.word(), make.digits(4), make.any(Object.keys(forms))]);
  function* things() {
    for (;;) {
      const [name, [town, code, country]] = [make.skewed(names), make.skewed(towns)];
      const seat = [`${make.skewed(streets)}straße ${1 + make.below(90)}`, `${code}${make.below(5)}`, town, country];
      for (const trade of new Set(make.many(make.chance(0.1) ? 3 : 1, () => make.skewed(trades))))
        yield [
          `${name} ${trade} ${forms[country][0]}`,
          make.chance(0.25) ? '' : country + make.digits(9),
          make.chance(0.3) ? '' : country + make.digits(18),
          ...seat,
        ];
    }
  }
  const rows = make.withCopies(count, share, things(), ([name, vat, account, street, code, town, country]) => [
    make.chance(0.5) ? name.replace(forms[country][0], make.any(['', forms[country][1]])).trim() : name,
    make.chance(0.25) ? '' : make.chance(0.3) ? vat.slice(2) : vat,
    make.chance(0.2) ? country + make.digits(18) : make.chance(0.4) ? account.replace(/.{4}/g, '$& ') : account,
    make.chance(0.1) ? `Postfach ${make.digits(4)}` : street.replace('straße', make.any(['str.', 'strasse', 'straße'])),
    code,
    town,
    country,
  ]);
  return { fields: ['name', 'vat', 'iban', 'street', 'postcode', 'town', 'country'], rows };
}

/** A vendor numbers its invoices in a row, and some bill the same each month. The gross follows from the net. */
export function invoices(make, count, share) {
  const [goods, centres] = [400, 25].map(make.words);
  const vendors = make.many(600, () => ({
    name: `${make.word()} ${make.any(['Ltd', 'Services Ltd', 'plc', 'and Co'])}`,
    prefix: make.any(['INV-', 'INV-', '', `${make.word(1).toUpperCase()}/`]),
    next: 1000 + make.below(90_000),
    tax: make.any([1.2, 1.2, 1.05, 1]),
    sells: make.many(4, () => make.skewed(goods)),
    centre: make.skewed(centres),
  }));
  function* things() {
    for (;;) {
      const [vendor, first] = [make.skewed(vendors), make.below(500)];
      const net = make.chance(0.25) ? 50 * (1 + make.below(40)) : Math.round(2000 * 500 ** make.random()) / 100;
      const text = `${make.any(vendor.sells)} ${make.skewed(goods)}`;
      const centre = make.chance(0.8) ? vendor.centre : make.skewed(centres);
      for (let month = 0, months = make.chance(0.05) ? 6 : 1; month < months; month++)
        yield [
          vendor.name,
          `${vendor.prefix}${(vendor.next += 1 + make.below(30))}`,
          day(first + 30 * month),
          net.toFixed(2),
          (net * vendor.tax).toFixed(2),
          make.chance(0.15) ? '' : text,
          centre,
        ];
    }
  }
  const rows = make.withCopies(count, share, things(), ([vendor, number, date, net, gross, text, centre]) => [
    make.chance(0.3) ? vendor.replace('Ltd', 'Limited').replace(' and ', ' & ').toUpperCase() : vendor,
    make.chance(0.3) ? number.replace(/^\D+/, '') : make.chance(0.15) ? `${number}A` : number,
    make.chance(0.2) ? new Date(Date.parse(date) + 864e5 * (1 + make.below(20))).toISOString().slice(0, 10) : date,
    net,
    gross,
    make.chance(0.2) ? '' : make.chance(0.2) ? `${text} reminder`.trim() : text,
    make.chance(0.15) ? make.skewed(centres) : centre,
  ]);
  return { fields: ['vendor', 'number', 'date', 'net', 'gross', 'text', 'cost_centre'], rows };
}
