// Tables whose different things are much alike: few names, small towns, and fields that follow from one another.

const dateIn = (make, year) => new Date(Date.UTC(year, 0, 1 + make.below(365))).toISOString().slice(0, 10);

/** One town's roll. Some sons have their father's name, and some children are twins. */
export function voters(make, count, share) {
  const [men, women, surnames, streets] = [120, 160, 1500, 250].map(make.words);
  function* things() {
    for (;;) {
      const street = make.below(streets.length);
      const home = [`${1 + make.below(200)} ${streets[street]} street`, `${20_000 + (street % 12)}`];
      const [surname, father, year] = [make.skewed(surnames), make.skewed(men), 1940 + make.below(40)];
      const household = [[father, dateIn(make, year)]];
      if (make.chance(0.6)) household.push([make.skewed(women), dateIn(make, year - 3 + make.below(8))]);
      for (const [child, given] of [...new Set(make.many(make.below(3), () => make.skewed(men)))].entries()) {
        const born = child && make.chance(0.03) ? household.at(-1)[1] : dateIn(make, year + 22 + make.below(8));
        household.push([!child && make.chance(0.04) ? father : given, born]);
      }
      for (const [given, born] of household) yield [given, surname, born, ...home];
    }
  }
  const rows = make.withCopies(count, share, things(), (row) => row);
  return { fields: ['given_name', 'surname', 'born', 'street', 'postcode'], rows };
}

/** Colleagues share a firm and most of a phone number, and an address follows from the name. */
export function contacts(make, count, share) {
  const [givens, surnames, towns] = [200, 1500, 40].map(make.words);
  const firms = make.many(count / 25, () => [make.word(), make.skewed(towns), `0${make.digits(3)} ${make.digits(3)}`]);
  const taken = new Set();
  function* things() {
    for (;;) {
      const [given, surname, [firm, town, exchange]] = [make.skewed(givens), make.skewed(surnames), make.skewed(firms)];
      const email = `${firm.length % 2 ? given[0] : `${given}.`}${surname}@${firm}.example`;
      if (taken.has(email)) continue;
      taken.add(email);
      yield [
        `${given} ${surname}`,
        email,
        `${exchange}${firm.length % 3 ? make.digits(3) : '000'}`,
        `${firm} Ltd`,
        town,
      ];
    }
  }
  const rows = make.withCopies(count, share, things(), (row) => row);
  return { fields: ['name', 'email', 'phone', 'company', 'town'], rows };
}
