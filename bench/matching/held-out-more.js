// More kinds of record that the matcher was not developed on. Whoever fits it to one must move that one out of this file.

const day = (number) => new Date(Date.UTC(2023, 0, 1 + number)).toISOString().slice(0, 10);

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
