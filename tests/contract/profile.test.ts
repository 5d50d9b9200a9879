import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { suggestRules } from '../../src/profiling/suggest-rules.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { onEveryBackend } from '../helpers/backends.js';
import { NOW } from '../helpers/project.js';

async function examined(project, sample?) {
  const config = await loadConfig(project.configPath);
  const task = config.tasks.get('t');
  return withSources(config.sources, {}, async (sources) => {
    const found = await suggestRules(task, config, { sources, now: NOW, mask: maskWith(), sample });
    return { ...found, columns: Object.fromEntries(found.profile.columns.map((one) => [one.name, one])) };
  });
}

const CITIES = ['Brno', 'Praha', 'Ostrava', 'Olomouc'];
const PLANTED = {
  2: { city: 'Ostrrava' },
  5: { amount: 900000 },
  6: { amount: -1 },
  7: { code: 'AB_0007' },
  8: { weight: 'N/A' },
  9: { status: 'Paid' },
  10: { phone: null },
};
const TABLE = {
  columns: ['id:integer', 'shop', 'city', 'amount:number', 'code', 'weight', 'status', 'phone'],
  rows: Array.from({ length: 200 }, (_, id) => {
    const shop = id % 20;
    const row = {
      id,
      shop: `shop ${'abcdefghijklmnopqrst'[shop]}`,
      city: CITIES[shop % 4],
      amount: id + 0.5,
      code: `AB-${String(id).padStart(4, '0')}`,
      weight: `${id % 7}.5`,
      status: id % 3 ? 'paid' : 'open',
      phone: `+420-210000${100 + id}`,
    };
    return Object.values({ ...row, ...PLANTED[id] });
  }),
};

onEveryBackend((_, prepare) => {
  test('a profile describes each column and the table, and suggestions find the planted faults', async () => {
    const { profile, columns, rules, personal } = await examined(await prepare(TABLE, {}));
    expect(columns.amount).toMatchObject({
      type: 'number',
      count: 200,
      missing: 0,
      distinct: 200,
      min: '-1',
      max: '900000',
      mean: 4599.935,
      outliers: 1,
      percentiles: { p50: 100.5 },
    });
    expect(columns.weight).toMatchObject({ type: 'number', invalid: 1, disguised: [{ value: 'N/A', count: 1 }] });
    expect(columns.status.commonest).toEqual([
      { value: 'paid', count: 133 },
      { value: 'open', count: 66 },
      { value: 'Paid', count: 1 },
    ]);
    expect(columns.phone).toMatchObject({
      meaning: 'phone',
      missing: 1,
      patterns: { byCharacter: [{ value: '*999*999999999', count: 199 }], byWord: [{ value: '*9*9', count: 199 }] },
    });
    expect(profile.keys).toContainEqual(['id']);
    expect(profile.dependencies).toContainEqual({ from: 'shop', to: 'city', holds: 0.995 });

    const flagging = Object.fromEntries(
      rules.filter(({ flagged }) => flagged).map(({ name, flagged }) => [name, flagged]),
    );
    expect(flagging).toEqual({
      t_city_known: 1,
      t_city_follows_shop: 1,
      t_amount_plausible: 2,
      t_code_shape: 1,
      t_weight_is_number: 1,
      t_status_known: 1,
      t_phone_present: 1,
    });
    expect(personal).toEqual(['phone']);
    expect(JSON.stringify([profile, rules])).not.toContain('210000');
  });

  test('a table too large to fetch still gets exact counts, and --sample reads only its start', async () => {
    const project = await prepare(
      {
        columns: ['n:integer', 'kind'],
        rows: Array.from({ length: 25_000 }, (__, n) => [n < 3 ? 1e9 : n, n % 100 ? 'a' : 'b']),
      },
      {},
    );
    const { columns } = await examined(project);
    expect(columns.n).toMatchObject({ distinct: 24_998, outliers: 3, isEstimated: true });
    expect(columns.n.commonest[0]).toEqual({ value: '1000000000', count: 3 });
    expect(columns.kind).toMatchObject({ isEstimated: false, commonest: [{ count: 24_750 }, { count: 250 }] });
    expect((await examined(project, 100)).profile).toMatchObject({ rows: 100, isSample: true });
  });

  test('columns that are counted in one scan each get their own counts', async () => {
    const rows = Array.from({ length: 21_000 }, (__, n) => [n % 3 ? n % 2 : null, ['a', 'A', 'a ', ' '][n % 4], n % 7]);
    const { columns } = await examined(await prepare({ columns: ['n:integer', 'kind', 'day:integer'], rows }, {}));
    const counted = (count, ...values) => values.map((value) => ({ value, count }));
    expect(columns.n).toMatchObject({ distinct: 2, missing: 7000, commonest: counted(7000, '0', '1') });
    expect(columns.kind).toMatchObject({ distinct: 3, missing: 5250, commonest: counted(5250, 'A', 'a', 'a ') });
    expect(columns.day).toMatchObject({ distinct: 7, percentiles: { p50: 3 }, isEstimated: false });
  });
});
