import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { CheckDayRepository } from '../../src/monitor/results/check-day.repository.js';
import { TaskDayRepository } from '../../src/monitor/results/task-day.repository.js';
import { CARRIED_DAYS, dayNumber, dayOf } from '../../src/monitor/results/trend.js';
import { WHOLE_STORE } from '../../src/store/scope.js';
import { Store } from '../../src/store/store.js';
import { cleanUp } from '../helpers/cleanup.js';
import { Project } from '../helpers/project.js';

const IDS = [1, 2, 3];
const dateOf = (day) => dayOf(dayNumber('2027-01-01') + day);
const day = fc.oneof(fc.nat(12), fc.nat(120));
const span = fc.tuple(day, fc.nat(20)).map(([from, length]) => [from, from + length]);
const score = fc.constantFrom(null, 0, 12.5, 99.75, 100, 100);
/** Days are written in any order, and some again. */
const writes = fc.array(
  fc.uniqueArray(fc.record({ id: fc.constantFrom(...IDS), day, score }), { selector: (one) => `${one.id} ${one.day}` }),
  { size: 'medium', maxLength: 6 },
);

const UNDO_MIGRATION = `alter table check_days drop scored_days, drop shortfall, drop raw_shortfall;
  alter table task_days drop next_day; drop index days_of_task`;

test('means and trends are those of the plain days, written in any order or migrated', async () => {
  const store = await Store.open({ dataDir: new Project().withStore().path('.assay') });
  cleanUp(() => store.close());
  const { db } = store;
  await db.query(
    `insert into tasks (id, name, source, timezone) select id, 't' || id, 's', 'UTC' from unnest(array[${IDS}]) id`,
  );
  await db.query(`insert into checks (id, task_id, name, kind, dimension, version, spec)
    select id, id, 'r', 'range', 'validity', 1, '{}' from tasks`);
  const [checkDays, taskDays] = [new CheckDayRepository(db), new TaskDayRepository(db)];

  const property = fc.asyncProperty(
    writes,
    span,
    fc.option(span),
    fc.boolean(),
    async (all, later, other, isMigrated) => {
      await db.query('delete from check_days; delete from task_days');
      for (const some of all) {
        const days = some.map(({ id, day, score }) => ({ id, day: dateOf(day), score }));
        await checkDays.record(
          days.map(({ id, day, score }) => ({
            checkId: id,
            day,
            score,
            rawScore: score && score / 2,
            failed: score && id,
          })),
        );
        const rest = { scored: 1, unchecked: 0, newRows: 0, fixedRows: 0 };
        await taskDays.record(days.map(({ id, day, score }) => ({ taskId: id, day, total: score ?? 0, ...rest })));
      }
      if (isMigrated)
        await db.query(`${UNDO_MIGRATION}; ${readFileSync('migrations/0011-running-totals.sql', 'utf8')}`);

      const stored = [...new Map(all.flat().map((one) => [`${one.id} ${one.day}`, one])).values()];
      const within = (id, from, to) =>
        stored.filter((one) => one.id === id && one.day >= from && one.day <= to).sort((a, b) => a.day - b.day);
      function meanOf(id, [from, to]) {
        const scoresFrom = (first) => within(id, first, to).flatMap((one) => one.score ?? []);
        const own = scoresFrom(from);
        return own.length ? own.reduce((a, b) => a + b) / own.length : (scoresFrom(from - CARRIED_DAYS).at(-1) ?? null);
      }
      const earlier = other ?? [later[0] - 10, later[0] - 1];
      const [before, after] = [earlier, later].map(([from, to]) => ({ from: dateOf(from), to: dateOf(to) }));
      const compared = await checkDays.compare(before, after, 'UTC', WHOLE_STORE);
      const near = (value, factor = 1) => (value === null ? null : expect.closeTo(value * factor, 9));
      for (const id of IDS) {
        const found = compared.find(({ checkId }) => checkId === id);
        const [was, is] = [meanOf(id, earlier), meanOf(id, later)];
        if (found || was !== null || is !== null)
          expect(found).toMatchObject({
            before: near(was),
            after: near(is),
            rawBefore: near(was, 0.5),
            rawAfter: near(is, 0.5),
          });
      }

      const { scores: trend } = await taskDays.trend(IDS, after);
      for (let day = later[0]; day <= later[1]; day++) {
        const carried = IDS.flatMap((id) => within(id, day - CARRIED_DAYS, day).at(-1) ?? []);
        const { total = 0, scored = 0 } = trend[day - later[0]] ?? {};
        expect([total, scored]).toEqual([carried.reduce((sum, one) => sum + (one.score ?? 0), 0), carried.length]);
      }
    },
  );
  await fc.assert(property, { seed: 20270312, numRuns: 60 });
});

test('a check with no score to carry has no failing rows either', async () => {
  const store = await Store.open({ dataDir: new Project().withStore().path('.assay') });
  cleanUp(() => store.close());
  await store.db.query(`insert into tasks (id, name, source, timezone) values (1, 't', 's', 'UTC');
    insert into checks (id, task_id, name, kind, dimension, version, spec) values (1, 1, 'r', 'range', 'validity', 1, '{}');
    insert into ledger_scopes (check_id, scope, seen_at) values (1, 'w', '2027-01-01');
    insert into violations (check_id, key, label, scope, digest, first_seen, opened_at, opened_by)
    values (1, 'k', '', 'w', 0, '2027-01-01', '2027-01-01', gen_random_uuid())`);
  const checkDays = new CheckDayRepository(store.db);
  await checkDays.record([
    { checkId: 1, day: dateOf(0), score: 50, rawScore: 50, failed: 1 },
    { checkId: 1, day: dateOf(20), score: null, rawScore: null, failed: null },
  ]);
  const dayAlone = (day) => ({ from: dateOf(day), to: dateOf(day) });
  const on = async (day) => (await checkDays.compare(dayAlone(0), dayAlone(day), 'UTC', WHOLE_STORE))[0];
  expect(await on(CARRIED_DAYS)).toMatchObject({ after: 50, failed: 1 });
  expect(await on(CARRIED_DAYS + 1)).toMatchObject({ after: null, failed: null });
});
