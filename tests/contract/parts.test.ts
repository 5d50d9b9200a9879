import fc from 'fast-check';
import examples from 'libphonenumber-js/examples.mobile.json';
import { getCountryCallingCode, parsePhoneNumberWithError } from 'libphonenumber-js/core';
import metadata from 'libphonenumber-js/metadata.min.json';
import { onEveryBackend } from '../helpers/backends.js';
import { partsOn, UNFIT } from '../helpers/parts.js';

onEveryBackend((_, prepare) => {
  const partsOf = partsOn(prepare);
  const gives = async (as, parts, expected, settings?) =>
    expect(await partsOf(as, parts, Object.keys(expected), settings)).toEqual(expected);

  test('names', () =>
    gives('name', ['title', 'given', 'middle', 'family', 'suffix'], {
      'Ann Lee': ' | Ann |  | Lee | ',
      'Dr. Jan van der Berg Jr.': 'Dr. | Jan |  | van der Berg | Jr.',
      'SMITH, John': ' | John |  | SMITH | ',
      'van der Berg,Jan Willem': ' | Jan | Willem | van der Berg | ',
      'Smith Jr., John Q.': ' | John | Q. | Smith | Jr.',
      'Smith, Dr. John, III': 'Dr. | John |  | Smith | III',
      'Smith, M.D.': ' | M.D. |  | Smith | ',
      'John Smith Jr., M.D.': ' | John |  | Smith | Jr., M.D.',
      'Jane Doe, CEO': ' | Jane |  | Doe | CEO',
      'Jane Doe, Director': ' | Jane |  | Doe | Director',
      'Jane Doe, Chief Executive Officer': ' | Jane |  | Doe | Chief Executive Officer',
      'Jane Doe, Director of Sales': ' | Jane |  | Doe | Director of Sales',
      'Jane Doe, Co-Founder': ' | Jane |  | Doe | Co-Founder',
      'Jane Doe, PhD, Sales Manager': ' | Jane |  | Doe | PhD, Sales Manager',
      'Doe, Jane, MBA, CFO': ' | Jane |  | Doe | MBA, CFO',
      'Prof. Ing. Jiří Novák, Ph.D.': 'Prof. Ing. | Jiří |  | Novák | Ph.D.',
      " mrs  mary\u00a0ann o'neil-jones\n": "mrs | mary | ann | o'neil-jones | ",
      'William "Bill" Henry Gates (retired)': ' | William | Henry | Gates | ',
      'Mary “Molly” Jones, R.N.': ' | Mary |  | Jones | R.N.',
      'MARIA DE LA CRUZ': ' | MARIA |  | DE LA CRUZ | ',
      'José Ortega y Gasset': ' | José |  | Ortega y Gasset | ',
      "Gerard 't Hooft": " | Gerard |  | 't Hooft | ",
      'Van Morrison': ' | Van |  | Morrison | ',
      'John Ben Smith': ' | John | Ben | Smith | ',
      'Drew Missal': ' | Drew |  | Missal | ',
      'Yo-Yo Ma': ' | Yo-Yo |  | Ma | ',
      'Mr Smith': 'Mr |  |  | Smith | ',
      'Mr van Dijk': 'Mr |  |  | van Dijk | ',
      Madonna: ' | Madonna |  |  | ',
      'Анна Петровна Иванова': ' | Анна | Петровна | Иванова | ',
      ' ': ' |  |  |  | ',
      'Mr & Mrs Smith': UNFIT,
      'John and Jane Smith': UNFIT,
      'Lee, Ann, Smith, John': UNFIT,
      'ann@example.com': UNFIT,
      'Dr.': UNFIT,
      '12345': UNFIT,
      '-': UNFIT,
      ['Ann '.repeat(100)]: UNFIT,
    }));

  test('addresses', () =>
    gives('address', ['street', 'number', 'unit', 'postcode', 'town', 'region', 'country'], {
      '123 Main St Apt 4B, Springfield, IL 62704-1234, USA':
        'Main St | 123 | Apt 4B | 62704-1234 | Springfield | IL | USA',
      '1600 Pennsylvania Ave NW Washington DC 20500': 'Pennsylvania Ave NW | 1600 |  | 20500 | Washington | DC | ',
      '350 5th Avenue, Suite 3300, New York, New York 10118':
        '5th Avenue | 350 | Suite 3300 | 10118 | New York | New York | ',
      '123 1/2 Main St, Springfield, IL': 'Main St | 123 1/2 |  |  | Springfield | IL | ',
      'Lindenweg 12 1/3, 86150 Augsburg': 'Lindenweg | 12 1/3 |  | 86150 | Augsburg |  | ',
      '9 elm st springfield, il 62704': 'elm st | 9 |  | 62704 | springfield | il | ',
      '12 Oak Ave, Port St Lucie, FL': 'Oak Ave | 12 |  |  | Port St Lucie | FL | ',
      'PO Box 1234, Austin, Texas': 'PO Box | 1234 |  |  | Austin | Texas | ',
      '290 Bremner Blvd, Toronto ON M5V 3L9, Canada': 'Bremner Blvd | 290 |  | M5V 3L9 | Toronto | ON | Canada',
      '5/12 George St, Sydney NSW 2000 Australia': 'George St | 5/12 |  | 2000 | Sydney | NSW | Australia',
      'Flat 2, 221B Baker Street, London NW1 6XE': 'Baker Street | 221B | Flat 2 | NW1 6XE | London |  | ',
      'Acme Ltd\n10 High St\r\nHeadington\nOxford\nOX3 9AA\n': 'High St | 10 |  | OX3 9AA | Oxford |  | ',
      'Rose Cottage, Mill Lane, Guildford, Surrey, GU1 3AA, UK': 'Mill Lane |  |  | GU1 3AA | Guildford | Surrey | UK',
      '10 St Johns Road Oxford OX1 1AA': 'St Johns Road | 10 |  | OX1 1AA | Oxford |  | ',
      'Hauptstraße 5a, 60311 Frankfurt am Main, Germany':
        'Hauptstraße | 5a |  | 60311 | Frankfurt am Main |  | Germany',
      'Straße des 17. Juni 135 D-10623 Berlin': 'Straße des 17. Juni | 135 |  | D-10623 | Berlin |  | ',
      'Václavské náměstí 832/19, 110 00 Praha 1': 'Václavské náměstí | 832/19 |  | 110 00 | Praha 1 |  | ',
      'Damrak 1-5, 1012 LG Amsterdam': 'Damrak | 1-5 |  | 1012 LG | Amsterdam |  | ',
      '8 bis, rue de Rivoli, 75001 Paris, France': 'rue de Rivoli | 8 bis |  | 75001 | Paris |  | France',
      'Via Roma, 10, 20121 Milano (MI), Italia': 'Via Roma | 10 |  | 20121 | Milano | MI | Italia',
      'Calle Mayor 1, 28801 Alcalá, Madrid, España': 'Calle Mayor | 1 |  | 28801 | Alcalá | Madrid | España',
      'ul. Długa 5, 00-238 Warszawa': 'ul. Długa | 5 |  | 00-238 | Warszawa |  | ',
      'Av. Corrientes 1234, Buenos Aires': 'Av. Corrientes | 1234 |  |  | Buenos Aires |  | ',
      '10 Downing Street': 'Downing Street | 10 |  |  |  |  | ',
      'Hauptstr.5, Top 3': 'Hauptstr. | 5 | Top 3 |  |  |  | ',
      '1 First St, Washington, D.C. 20001': 'First St | 1 |  | 20001 | Washington | D.C. | ',
      'Acme, Via Roma, 10, Milano': 'Via Roma | 10 |  |  | Milano |  | ',
      '8 bis, rue du 8 Mai, Lyon': 'rue du 8 Mai | 8 bis |  |  | Lyon |  | ',
      'Flat 2, 5 Beacon Hill, Exeter': 'Beacon Hill | 5 | Flat 2 |  | Exeter |  | ',
      '5 Main St, Springfield, IL 627, USA': UNFIT,
      '1 Infinite Loop Cupertino CA 95014': UNFIT,
      '10 High St, Headington, Oxford': UNFIT,
      'White House, 1600 Pennsylvania Avenue, Washington': UNFIT,
      '10115 Berlin, Germany, Europe, Earth': UNFIT,
      unknown: UNFIT,
      '12345': UNFIT,
    }));

  test('mail addresses', () =>
    gives('email', ['address', 'local', 'domain', 'tld'], {
      'Ann.Lee+x@Mail.Example.CO.UK': 'Ann.Lee+x@Mail.Example.CO.UK | Ann.Lee+x | mail.example.co.uk | uk',
      '"Lee, Ann" <ann@example.com> ': 'ann@example.com | ann | example.com | com',
      ' mailto:jiří@example.cz\n': 'jiří@example.cz | jiří | example.cz | cz',
      'ann@example': UNFIT,
      'ann@example.com, bob@example.com': UNFIT,
      'ann@example.com <bob@example.com>': UNFIT,
    }));

  test('phone numbers', async () => {
    const parts = ['e164', 'callingCode', 'national', 'country', 'extension'];
    await gives('phone', parts, {
      '+44 (0)20 7946 0958': '+442079460958 | 44 | 2079460958 | GB | ',
      '00420 601-123-456': '+420601123456 | 420 | 601123456 | CZ | ',
      'tel:+1-416-555-0123;ext=12': '+14165550123 | 1 | 4165550123 | CA | 12',
      '+1 (212) 555.0123 x7': '+12125550123 | 1 | 2125550123 | US | 7',
      '+39 06 1234 5678': '+390612345678 | 39 | 0612345678 | IT | ',
      '\u202a+44 20 7946 0958\u202c': '+442079460958 | 44 | 2079460958 | GB | ',
      '+800 1234 5678': '+80012345678 | 800 | 12345678 |  | ',
      '020 7946 0958': UNFIT,
      '+420 601 123': UNFIT,
      '+999 123 456 789': UNFIT,
      'call me': UNFIT,
    });
    const dialled = {
      us: {
        '(212) 555-0123': '+12125550123',
        '1-212-555-0123': '+12125550123',
        '011 33 1 23 45 67 00': '+33123456700',
      },
      RU: { '8 800 555-35-35': '+78005553535', '800 555-35-35': '+78005553535' },
      IT: { '393 123 4567': '+393931234567' },
      CZ: { '420601123456.0': '+420601123456', '601 123 456': '+420601123456', '601 123 45': UNFIT },
    };
    for (const [country, expected] of Object.entries(dialled)) await gives('phone', ['e164'], expected, { country });
  });

  test("libphonenumber agrees on every country's example", async () => {
    const numbers = Object.entries(examples).map(([country, national]) =>
      parsePhoneNumberWithError(`+${getCountryCallingCode(country, metadata)}${national}`, metadata),
    );
    const expected = numbers.map((one) => [
      one.formatInternational(),
      `${one.countryCallingCode} | ${one.nationalNumber} | ${one.country}`,
    ]);
    await gives('phone', ['callingCode', 'national', 'country'], Object.fromEntries(expected));
  });

  test('JSON', () =>
    gives('json', ['a', 'b.c', 'list[1].x', '"größe/x.y"'], {
      '{"a": "red", "b": {"c": 1.50}, "list": [{"x": 1}, {"x": true}]}': 'red | 1.50 | true | ',
      '{\n "z": {"a": "inner"},\n "y": "\\"a\\": 1, {",\n "a": 12345678901234567890.123456789\n}':
        '12345678901234567890.123456789 |  |  | ',
      '{"a":"\\"\\\\\\u00e9\\ud83d\\ude00😀\\n."}': '"\\é😀😀\n. |  |  | ',
      '{"a": [1, {"b": "]"}], "b": 5}': '[1, {"b": "]"}] |  |  | ',
      '{"a": 1, "a": 2, "A": 3}': '2 |  |  | ',
      '{"gr\\u00f6\\u00DFe\\/x.y": "L"}': ' |  |  | L',
      '{"größe/x.y": "M", "a": null, "b": {"c": " \\t"}}': ' |  |  | M',
      '[]': ' |  |  | ',
      null: ' |  |  | ',
      '{"a": "red", "b": {"c"': UNFIT,
      '{"a": "red", "b": {"c": }}': UNFIT,
      "{'a': 'red'}": UNFIT,
      '{"a": "red",}': UNFIT,
      '{"b": 1 "a": 2}': UNFIT,
      '{"a": NaN}': UNFIT,
      '{"a": "\\x"}': UNFIT,
      '{"a": "\\u0000"}': UNFIT,
      '{"a": "\\ud83d"}': UNFIT,
      '{"a": "tab\there"}': UNFIT,
      '"{\\"a\\": 1}"': UNFIT,
      '{"a": 1}{"a": 2}': UNFIT,
      '{"a": 1}, {"a": 2}': UNFIT,
      '{"a": [1}]': UNFIT,
      '{"a": {"c": 1]}': UNFIT,
      '{"a": 1, 2}': UNFIT,
      '{"a": [1, "c": 2]}': UNFIT,
      'null, 1': UNFIT,
      '12': UNFIT,
      [`{"b": "${'x'.repeat(10_000)}", "a": 1}`]: '1 |  |  | ',
      [`{"b": ["${'x'.repeat(10_000)}"], "a": [1}`]: UNFIT,
      [`{"a": 1, "b": ${'['.repeat(11)}${']'.repeat(11)}}`]: '1 |  |  | ',
      [`{"a": 1, "b": ${'['.repeat(12)}${']'.repeat(12)}}`]: UNFIT,
    }));

  test('JSON.parse agrees on random documents, and on their first halves', async () => {
    const inner = fc.jsonValue({ maxDepth: 3 });
    const documents = fc.sample(fc.record({ before: inner, a: fc.record({ z: inner, b: inner }), after: inner }), {
      seed: 21,
      numRuns: 100,
    });
    const expected = documents.flatMap((document) => {
      const [text, { b }] = [JSON.stringify(document), document.a];
      const part = typeof b === 'string' ? b.replace(/^ +$/, '') : b === null ? '' : JSON.stringify(b);
      return [
        [text, part],
        [text.slice(0, text.length >> 1), UNFIT],
      ];
    });
    await gives('json', ['a.b'], Object.fromEntries(expected));
  });

  test('pairs', async () => {
    await gives('pairs', ['colour', "it's.(a)\\"], {
      'size=L;colour=red': 'red | ',
      " colour = dark red ; it's.(a)\\=a=b;": 'dark red | a=b',
      'note="x;colour=blue";colour="say ""hi"""': 'say "hi" | ',
      'note="x;colour=blue"': ' | ',
      'colour=red;colour=blue': 'blue | ',
      'mycolour=red;Colour=red;colour=': ' | ',
      'colour=red;large': UNFIT,
      'colour="red': UNFIT,
      red: UNFIT,
    });
    await gives('pairs', ['b'], { 'a: 1\nb: 2;3': '2;3' }, { separator: '\n', equals: ':' });
  });

  test('lists', async () => {
    await gives('list', [1, 2, -1, -2], {
      'a, b ,c': 'a | b | c | b',
      'a|b': 'a | b | b | a',
      '1,5;2,5|x': '1,5 | 2,5|x | 2,5|x | 1,5',
      '"a;b",,c': 'a;b |  | c | ',
      '["a", "b"]': 'a | b | b | a',
      '{a,b}': 'a | b | b | a',
      a: 'a |  | a | ',
      'a,"b': UNFIT,
    });
    await gives(
      'list',
      [2, 50],
      { 'a,b]c]d': 'c | ', [[...Array(60).keys()].join(']')]: '1 | 49' },
      { separator: ']' },
    );
  });
});
