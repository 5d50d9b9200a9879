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

export const day = (number) => new Date(Date.UTC(2023, 0, 1 + number)).toISOString().slice(0, 10);

/** Job adverts. An employer hires for a role at several grades or sites, and the slug repeats the title and the town. */
export function jobs(make, count, share) {
  const [towns, skills, trades] = [150, 300, 40].map(make.words);
  const roles = make.many(250, () => [`${make.skewed(skills)} ${make.skewed(trades)}`, 22 + make.below(50)]);
  const employers = make.many(2500, () => ({
    name: `${make.word()} ${make.any(['Group', 'Ltd', 'Partners', ''])}`.trim(),
    sites: make.many(1 + make.below(4), () => make.skewed(towns)),
    staff: make.many(1 + make.below(3), () => make.word(2)),
  }));
  const grades = { Junior: 0.8, '': 1, Senior: 1.3, Lead: 1.5 };
  const slug = (title, town) => `${title} ${town}`.toLowerCase().replace(/\W+/g, '-');
  function* things() {
    const open = new Set();
    for (;;) {
      const [{ name, sites, staff }, [role, pay], posted] = [
        make.skewed(employers),
        make.skewed(roles),
        make.below(365),
      ];
      const contact = `${make.any(staff)}@${name.split(' ')[0]}.example`;
      for (let post = make.chance(0.15) ? 3 : 1; post > 0; post--) {
        const [grade, town] = [make.any(Object.keys(grades)), make.any(sites)];
        const title = `${grade} ${role}`.trim();
        if (open.size < open.add(`${name} ${title} ${town}`).size)
          yield [
            title,
            name,
            town,
            make.chance(0.3) ? '' : `${1000 * Math.round(pay * grades[grade] + make.below(6))}`,
            day(posted + make.below(4)),
            contact,
            slug(title, town),
          ];
      }
    }
  }
  const rows = make.withCopies(count, share, things(), ([title, employer, town, salary, posted, contact]) => {
    const retitled = make.chance(0.3) ? title.replace('Senior', 'Sr.').replace('Junior', 'Jr.') : title;
    const shown = make.chance(0.15) ? `${retitled} (hybrid)` : retitled;
    return [
      shown,
      make.chance(0.3) ? employer.split(' ')[0] : employer,
      town,
      make.chance(0.2) ? '' : salary && make.chance(0.3) ? `£${Number(salary).toLocaleString('en')}` : salary,
      make.chance(0.5) ? new Date(Date.parse(posted) + 864e5 * make.below(14)).toISOString().slice(0, 10) : posted,
      make.chance(0.2) ? '' : contact,
      slug(shown, town),
    ];
  });
  return { fields: ['title', 'employer', 'town', 'salary', 'posted', 'contact', 'slug'], rows };
}
