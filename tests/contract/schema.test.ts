import { writeParquet } from '../helpers/backends.js';
import { projectOn } from '../helpers/files.js';
import { DRIVERS } from '../helpers/odbc.js';
import { named, Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase, trinoSchema } from '../helpers/servers.js';

const COLUMNS_STAY = { s: { kind: 'schema' } };

/** What the rule says of a table that `change` has altered since its last good run. */
async function afterChange(project, change) {
  const mask = (text) => `masked ${text.length} ${text.at(-1)}`;
  const { state } = (await project.evaluate({ mask })).results.find(({ rule }) => rule === 's');
  const past = { at: new Date(0), value: null, state: JSON.parse(JSON.stringify(state)), good: true };
  await change();
  const { results } = await project.evaluate({ mask, history: { results: async () => new Map([[null, [past]]]) } });
  const { status, message } = results.find(({ rule }) => rule === 's');
  return `${status} ${message}`;
}

const SHARED = [
  ['decimal(12,2)', 'decimal(12,0)'],
  ['decimal(12,2)', 'decimal(9,2)'],
  ['varchar(50)', 'varchar(3)'],
  ['char(5)', 'char(3)'],
  ['time(6)', 'time(0)'],
  ['integer not null', 'integer'],
];
const SERVERS = {
  core: [],
  storage: [],
  odbc: DRIVERS.map(({ name, create }) => [`${name} through ODBC`, create, SHARED]),
  servers: [
    [
      'PostgreSQL',
      postgresDatabase,
      [...SHARED, ['interval', 'inet'], ['integer[]', 'text[]'], ['timestamp', 'timestamp(0)']],
    ],
    [
      'MariaDB',
      mysqlDatabase,
      [
        ...SHARED,
        ['int', 'int unsigned'],
        ['text', 'tinytext'],
        ['uuid', 'char(36)'],
        ["enum('a')", 'char(1)'],
        ["enum('a', 'b')", "enum('a')"],
        ['datetime(6)', 'datetime'],
      ],
    ],
  ],
  trino: [['Trino', trinoSchema, SHARED.filter(([type]) => !type.includes('not null'))]],
}[SUITE];

for (const [name, create, changes] of SERVERS) {
  describe(`on ${name}`, () => {
    let sql, source;
    beforeAll(async () => void ({ sql, ...source } = await create()));
    const define = async (columns) => (await sql('drop table if exists t'), sql(`create table t (${columns})`));
    const project = (rules = COLUMNS_STAY) =>
      new Project({
        'assay.yaml': { sources: { db: source }, tasks: { t: { source: 'db', table: 't', rules: named(rules) } } },
      });

    test.each(changes)('%s that becomes %s is retyped', async (before, after) => {
      await define(`c ${before}`);
      expect(await afterChange(project(), () => define(`c ${after}`))).toMatch(/^fail Retyped: c is /);
    });

    test('a table that is made anew, or gains NOT NULL, passes', async () => {
      await define('c decimal(12,2), d varchar(50)');
      expect(
        await afterChange(project(), () =>
          define(`d varchar(50), c decimal(12,2) ${SUITE === 'trino' ? '' : 'not null'}`),
        ),
      ).toMatch(/^pass/);
    });

    test('one of two columns with long numbers in their names is missed by name', async () => {
      await define('sales_202401 integer, q123456 integer, q123457 integer');
      expect(await afterChange(project(), () => define('q123456 integer'))).toBe('fail Missing: sales_202401, q123457');
    });

    test('a stated size is held to', async () => {
      await define('a decimal(12,0), b varchar(3), c decimal(12,2)');
      const stated = (columns) => project({ s: { kind: 'schema', columns } }).evaluate();
      expect((await stated({ a: 'numeric(12,2)', b: 'varchar(50)', c: 'number' })).results[0]).toMatchObject({
        status: 'fail',
        columns: ['a', 'b'],
      });
      expect((await stated({ a: 'numeric(12)', b: 'varchar(3)', c: 'decimal(12, 2)' })).results[0].status).toBe('pass');
    });
  });
}

if (SUITE === 'core' || SUITE === 'storage') {
  test.each([
    ['sales_202401,sales_202402', 'sales_202401', 'fail Missing: sales_202402'],
    ['10001,10002', '10001', 'fail Missing: (a value)'],
    ['10001,10002', '10001,10003', 'fail Missing: (a value). New: (a value)'],
    ['10001,10002', '10002,10001', 'pass The table has the expected 3 columns'],
  ])('in a text file, the columns %s that become %s', async (before, after, verdict) => {
    const file = (names) => ({ 'a.csv': `id,${names}\nx,${names.replace(/[^,]+/g, '1')}\n` });
    const project = projectOn(file(before), { headerRow: 1, rules: COLUMNS_STAY });
    expect(await afterChange(project, () => project.write(file(after)))).toBe(verdict);
  });

  test('in Parquet, another scale is noticed', async () => {
    const project = projectOn({}, { table: 'a.parquet', rules: COLUMNS_STAY });
    const becomes = (type) => () => writeParquet(project.path('a.parquet'), `select 1::${type} as id`);
    await becomes('decimal(12,2)')();
    expect(await afterChange(project, becomes('decimal(12,0)'))).toBe(
      'fail Retyped: id is decimal(12,0), not decimal(12,2)',
    );
  });
}
