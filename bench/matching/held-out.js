// Kinds of record that the matcher was not developed on. Whoever fits it to one must move that one out of this file.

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

/** Adverts for used cars. A fleet is sold at once, with serial numbers in a row, and a car is listed again for less. */
export function vehicles(make, count, share) {
  const [brands, colours, dealers] = [25, 10, 200].map(make.words);
  const models = make.many(200, () => [make.skewed(brands), make.word(2), make.word(3).slice(0, 6) + make.digits(4)]);
  function* things() {
    for (;;) {
      const [[brand, model, prefix], age, dealer] = [make.skewed(models), make.below(15), make.skewed(dealers)];
      const [serial, engine] = [100_000 + make.below(800_000), make.any(['1.2', '1.6', '2.0 TDI'])];
      for (let car = make.chance(0.04) ? 4 : 0; car >= 0; car--)
        yield [
          make.chance(0.2) ? '' : `${prefix}${serial + car}`,
          brand,
          `${model} ${engine}`,
          `${2024 - age}`,
          make.skewed(colours),
          `${(1 + age) * 6000 + make.below(40_000)}`,
          `${(16 - age) * 1500 + 100 * make.below(50) - 10}`,
          dealer,
        ];
    }
  }
  const rows = make.withCopies(count, share, things(), ([vin, brand, model, year, colour, mileage, price, dealer]) => [
    vin,
    brand,
    make.chance(0.3) ? model.split(' ')[0] : model,
    year,
    make.chance(0.2) ? `${colour} metallic` : colour,
    make.chance(0.3) ? `${Number(mileage) + make.below(500)}` : mileage,
    make.chance(0.4) ? `${price - 100 * make.below(8)}` : price,
    make.chance(0.15) ? make.skewed(dealers) : dealer,
  ]);
  return { fields: ['vin', 'make', 'model', 'year', 'colour', 'mileage', 'price', 'dealer'], rows };
}
