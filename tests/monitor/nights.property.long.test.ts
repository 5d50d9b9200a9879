import fc from 'fast-check';
import { daemonOn } from '../helpers/daemon.js';
import { march } from '../helpers/nights.js';
import { FILES, Project } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';

const LOOKBACK = 3;
const FIRST = 9;
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** What a steward would know with pencil and paper. */
class Model {
  /** Those before the first run must be left alone. */
  rows = [FIRST - 2, FIRST - 1].map((day, index) => ({ id: index + 1, day, isBad: true }));
  /** The day that the last run was for, and the one that the next is for. */
  last = FIRST - 1;
  today = FIRST;
  told = new Set<number>();
  /** The days that an incident is open for. */
  open = new Set<number>();
  /** What each day held when it was last looked at. */
  seen = new Map<number, { count: number; bad: number[]; isMarked: boolean }>();
  /** The days that passed by a mark when they were last looked at. */
  rested = new Set<number>();

  on = (day) => this.rows.filter((row) => row.day === day);
  badOn = (day) => this.on(day).flatMap(({ id, isBad }) => (isBad ? id : []));

  /** Returns the rows that fail and that no mark covers. */
  look(day) {
    const [before, bad] = [this.seen.get(day), this.badOn(day)];
    const isMarked = !!before?.isMarked && bad.length > 0 && bad.every((id) => before.bad.includes(id));
    this.seen.set(day, { count: this.on(day).length, bad, isMarked });
    if (isMarked) this.rested.add(day);
    else this.rested.delete(day);
    return isMarked ? [] : bad;
  }

  run() {
    const days = range(Math.max(FIRST, Math.min(this.last + 1, this.today - LOOKBACK)), this.today);
    const isWatched = (day) => day >= this.today - LOOKBACK;
    // A marked day passes, and so a mend in it goes unseen until it grows.
    const isAtRest = (day) =>
      day < this.today &&
      day <= this.last &&
      !this.open.has(day) &&
      this.rested.has(day) &&
      this.seen.get(day)!.count === this.on(day).length;
    const failing = new Map(days.filter((day) => !isAtRest(day)).map((day) => [day, this.look(day)]));
    const news = [...failing].filter(([, ids]) => ids.some((id) => !this.told.has(id)));
    const untold = news.map(([day, ids]) => ({ day, ids: ids.filter((id) => !this.told.has(id)) }));
    const bad = [...failing].flatMap(([day, ids]) => (ids.length ? day : []));
    const isResolved = !bad.length && [...this.open].some(isWatched);
    for (const [, ids] of news) for (const id of ids) this.told.add(id);
    this.open = new Set(bad.filter(isWatched));
    this.last = this.today;
    return { untold, isResolved };
  }

  scores() {
    const judged = [...this.seen].filter(([, { count }]) => count);
    return Object.fromEntries(
      judged.map(([day, { count, bad }]) => [march(day), ((100 * (count - bad.length)) / count).toFixed(2)]),
    );
  }
}

async function startWorld() {
  const hook = await startReceiver();
  const model = new Model();
  const project = new Project();
  const names = { task: ['t0'], rule: ['r0'] };
  function write() {
    const [[task, formerTask], [rule, formerRule]] = [names.task, names.rule];
    const definition = {
      ...{ source: 'data', table: 'a.csv', key: 'id', was: formerTask, allowEmpty: true, remindAfter: '999d' },
      ...{ schedule: '0 4 * * *', window: { field: 'day', lookback: LOOKBACK }, events: ['hook'] },
      rules: [{ name: rule, was: formerRule, kind: 'range', field: 'n', min: 0 }],
    };
    project.write({
      'assay.yaml': {
        sources: FILES,
        actions: { hook: { type: 'webhook', url: hook.url } },
        tasks: { [task]: definition },
      },
      'a.csv': `id,day,n\n${model.rows.map(({ id, day, isBad }) => `${id},${march(day)},${isBad ? -1 : 1}\n`).join('')}`,
    });
  }
  write();
  let daemon = await daemonOn(project);
  const dayAt = (age) => Math.max(FIRST, model.today - age);

  async function expectRun() {
    const { untold, isResolved } = model.run();
    const events = hook.requests.splice(0).flatMap(({ body }) => JSON.parse(body).events);
    const alerts = events.filter(({ event }) => event !== 'resolved');
    expect(alerts.map(({ window }) => window)).toEqual(untold.map(({ day }) => march(day)));
    for (const [index, { day, ids }] of untold.entries())
      if (model.badOn(day).length <= 5)
        expect(alerts[index].keys).toEqual(expect.arrayContaining(ids.map((id) => `id ${id}`)));
    expect(events.length - alerts.length).toBe(Number(isResolved));
    const { items } = await daemon.get('/api/incidents');
    expect(items.flatMap(({ windows }) => windows)).toEqual([...model.open].map(march));
  }
  async function restart(days) {
    await daemon.stop();
    daemon = await daemonOn(project, { now: new Date(+daemon.clock.time + days * 86_400_000) });
    await daemon.settle();
    model.today += days;
  }

  const steps = {
    load({ age, rows }) {
      for (const isBad of rows) model.rows.push({ id: model.rows.length + 1, day: dayAt(age - 1), isBad });
      write();
    },
    mend({ age, rows }) {
      for (const row of model
        .on(dayAt(age))
        .filter(({ isBad }) => isBad)
        .slice(0, rows.length))
        row.isBad = false;
      write();
    },
    rerun: () => daemon.run(names.task[0]).then(expectRun),
    night: () => (model.today++, daemon.pass('1d').then(expectRun)),
    downtime: ({ age }) => restart(age + 2).then(expectRun),
    restart: () => restart(0),
    async fill({ age, rows }) {
      const days = range(dayAt(age + rows.length), dayAt(age));
      await daemon.run(names.task[0], { from: march(days[0]), to: march(days.at(-1)) });
      for (const day of days) model.look(day);
    },
    async mark({ age }) {
      const seen = model.seen.get(dayAt(age));
      if (!seen?.bad.length) return;
      const { items } = await daemon.get(`/api/tasks/${names.task[0]}/rules/${names.rule[0]}/results?limit=500`);
      await daemon.put(
        `/api/results/${items.find(({ windowStart }) => windowStart === march(dayAt(age))).id}/expected`,
      );
      seen.isMarked = true;
    },
    async rename({ age }) {
      const list = names[age % 2 ? 'task' : 'rule'];
      list.unshift(`${list[0]}x`);
      write();
      await daemon.reload();
    },
  };

  return {
    async take({ step, ...terms }) {
      await steps[step](terms);
      expect(hook.requests).toEqual([]);
      const { trend } = await daemon.get('/api/improvement?from=2027-03-01');
      const expected = model.scores();
      expect(
        Object.fromEntries(trend.flatMap(({ day, score }) => (day in expected ? [[day, score?.toFixed(2)]] : []))),
      ).toEqual(expected);
      const fixed = (await daemon.get('/api/violations?state=fixed&limit=500')).items.map(({ key }) => Number(key.id));
      expect(fixed.filter((id) => model.rows[id - 1].isBad)).toEqual([]);
    },
    stop: () => daemon.stop(),
  };
}

const WEIGHTS = { load: 9, night: 6, mend: 4, rerun: 2, fill: 2, mark: 2, rename: 1, downtime: 1, restart: 1 };
const STEP = fc.record({
  step: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([step, weight]) => Array(weight).fill(step))),
  age: fc.nat(LOOKBACK + 1),
  rows: fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }),
});

test(
  'each bad row within the lookback is told once, nothing is called mended that is not, and each day has its score',
  () =>
    fc.assert(
      fc.asyncProperty(fc.noBias(fc.array(STEP, { minLength: 30, maxLength: 30 })), async (steps) => {
        const world = await startWorld();
        try {
          for (const step of [{ step: 'rerun' }, ...steps]) await world.take(step);
        } finally {
          await world.stop();
        }
      }),
      { seed: Number(process.env.SEED ?? 15), numRuns: Number(process.env.RUNS ?? 5), endOnFailure: true },
    ),
  3_600_000,
);
