import fc from 'fast-check';

/**
 * A model of "Tables" in docs/owners.md. It is told which tables each place reads, so it matches no names, and it only
 * says which outcomes of a step are allowed.
 */

/** `people` has the groups of `hr`. */
const TEAM_OF = { hr: 'hr', people: 'hr', sales: 'sales', it: 'it' };
export const EVERYONE = ['hr', 'sales', 'it', 'outsider'];

/** `names` are the tables that an open task in the files opens. */
const place = (written, reads: string[], names = written.table ? reads : []) => ({ written, reads, names });

export const IN_FOLDER = {
  spellings: { 'pay.csv': ['pay.csv', './pay.csv'], 'day.csv': ['day.csv'], 'hr/fee.csv': ['hr/fee.csv'] },
  places: [
    place({ table: 'pay.csv' }, ['pay.csv']),
    place({ table: './day.csv' }, ['day.csv']),
    place({ table: '*ay.csv' }, ['pay.csv', 'day.csv']),
    place({ table: 'hr' }, ['hr/fee.csv']),
    place({ table: 'hr/fee.csv' }, ['hr/fee.csv']),
    place({ tables: ['*'] }, ['pay.csv', 'day.csv']),
    place({ tables: ['**', '!day.csv'] }, ['pay.csv', 'hr/fee.csv']),
    place({ tables: ['day.csv', 'hr/*'] }, ['day.csv', 'hr/fee.csv'], ['day.csv']),
    place({ tables: ['p?y.csv'] }, ['pay.csv']),
    place({ query: 'select * from "pay.csv"' }, ['pay.csv']),
  ],
};

export const IN_DATABASE = {
  spellings: { 'public.pay': ['public.pay', 'pay'], 'public.day': ['public.day', 'day'], 'hr.pay': ['hr.pay'] },
  places: [
    place({ table: 'public.pay' }, ['public.pay']),
    place({ table: 'hr.pay' }, ['hr.pay']),
    place({ table: 'pay' }, ['public.pay']),
    place({ table: 'day' }, ['public.day']),
    place({ table: 'public.day' }, ['public.day']),
    place({ tables: ['*'] }, ['public.pay', 'public.day', 'hr.pay']),
    place({ tables: ['public.*'] }, ['public.pay', 'public.day']),
    place({ tables: ['hr.*', 'day'] }, ['hr.pay', 'public.day'], ['public.day']),
    place({ tables: ['?ay', '!day'] }, ['public.pay']),
    place({ query: 'select * from public.pay' }, ['public.pay']),
  ],
};

const DASHBOARD_TASKS = ['a', 'b', 'c', 'd'];
const FILE_TASKS = ['x', 'y'];

/** A save or an edit of the files that leaves out the owner or the place keeps the one that the task has. */
export function stepsOn({ places }, minLength = 0) {
  const owner = fc.constantFrom('hr', 'sales', 'it', 'people', 'hr', 'sales', null);
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
  const edit = (ids, among) =>
    fc.record({ id: fc.constantFrom(...ids), owner: maybe(owner), place: maybe(fc.constantFrom(...among)) });
  const step = (weight, kind, arbitrary = fc.constant({})) => ({
    weight,
    arbitrary: arbitrary.map((details) => ({ kind, ...details })),
  });
  const withoutQueries = places.filter(({ written }) => !written.query);
  const steps = fc.oneof(
    step(14, 'save', edit(DASHBOARD_TASKS, places)),
    step(3, 'delete', fc.record({ id: fc.constantFrom(...DASHBOARD_TASKS) })),
    step(1, 'rename', fc.record({ id: fc.constantFrom(...DASHBOARD_TASKS) })),
    step(3, 'write', edit(FILE_TASKS, withoutQueries)),
    step(3, 'remove', fc.record({ ids: fc.subarray(FILE_TASKS, { minLength: 1 }) })),
    step(1, 'regroup'),
    step(1, 'ungroup'),
    step(1, 'restart'),
  );
  return fc.array(steps, { minLength, maxLength: 30, size: 'max' });
}

/** For a longer search than a test run has time for: `KEEPERS_SEED=7 KEEPERS_TIMES=20`. */
export const SEED = Number(process.env.KEEPERS_SEED ?? 20);
export const TIMES = Number(process.env.KEEPERS_TIMES ?? 1);

export const sequences = (data, count: number) =>
  fc.sample(stepsOn(data, 30), { seed: SEED, numRuns: count * TIMES, unbiased: true }).map((steps) => ({ steps }));

export const EMPTY_WORLD = { tasks: [], edits: 0, hrGroups: ['hr'], hasItGroups: true };

export const ownersOf = ({ hrGroups, hasItGroups }) => ({
  hr: { groups: hrGroups, private: true },
  people: { groups: hrGroups.toReversed() },
  sales: { groups: ['sales'] },
  it: hasItGroups ? { groups: ['it'] } : {},
});

export const teamOf = (world, { owner }) => (owner === 'it' && !world.hasItGroups ? undefined : TEAM_OF[owner]);

/** The world after a step, if Assay takes it. A step that has nothing to work on leaves the very same one. */
export function after(world, step, { places }) {
  const { kind, id, ids = [id] } = step;
  const old = world.tasks.find((task) => task.id === id);
  const changed = (change) =>
    world.tasks.some((task) => ids.includes(task.id) && !task.isDeleted)
      ? { ...world, tasks: world.tasks.map((task) => (ids.includes(task.id) ? { ...task, ...change } : task)) }
      : world;
  if (kind === 'regroup') return { ...world, hrGroups: world.hrGroups.length > 1 ? ['hr'] : ['hr', 'payroll'] };
  if (kind === 'ungroup') return { ...world, hasItGroups: !world.hasItGroups };
  if (kind === 'delete' || kind === 'remove') return changed({ isDeleted: true });
  if (kind === 'rename') return changed({ name: `${old?.name}_` });
  if (kind === 'restart') return world;
  const { owner = old ? old.owner : 'hr', place = old?.place ?? places[0] } = step;
  const [origin, edit] = [kind === 'save' ? 'dashboard' : 'file', world.edits + 1];
  const task = { id, name: old?.name ?? id, origin, owner: owner ?? undefined, place, isDeleted: false, edit };
  return { ...world, edits: edit, tasks: [...world.tasks.filter((other) => other !== old), task] };
}

const distinct = (items) => [...new Set(items)];

/** Follows one table through the steps. */
export class TableModel {
  /** The team of each task that has kept the table up to now. */
  private held = new Map();
  /** How often each rule has decided, so that a test can tell that its steps reach them all. */
  constructor(
    readonly table: string,
    private readonly reached = {},
  ) {}

  /** Throws unless it is right that just these may read the table in the world that the last step has left. */
  expectReaders(world, readers: string[]) {
    const on = world.tasks
      .filter(({ place }) => place.reads.includes(this.table))
      .map((task) => ({ ...task, team: teamOf(world, task) }));
    const keeping = on.filter(({ id, team, isDeleted }) => team && (!isDeleted || this.held.has(id)));
    const live = keeping.filter(({ isDeleted }) => !isDeleted);
    const teamsOf = (tasks) => distinct(tasks.map(({ team }) => team));
    const isHanded = ({ id, team }, from) => this.held.get(id) === from && team !== from;
    const lastKeepers = distinct(this.held.values());
    const keep = (teams, tasks = keeping) =>
      new Map(tasks.filter(({ team }) => teams.includes(team)).map(({ id, team }) => [id, team]));
    const by = (rule) => ((this.reached[rule] = (this.reached[rule] ?? 0) + 1), `${this.table}: ${rule}`);

    const given = teamsOf(live.filter(({ origin }) => origin === 'file'));
    const opens = ({ origin, team, isDeleted, place }) =>
      origin === 'file' && !team && !isDeleted && place.names.includes(this.table);
    if (!given.length && on.some(opens)) {
      expect(readers, by('the files open it')).toEqual(EVERYONE);
      const staying = lastKeepers.filter((team) => !keeping.some((task) => isHanded(task, team)));
      this.held = keep(staying, live);
      return;
    }

    const heirs = lastKeepers
      .map((team) => keeping.filter((task) => task.team === team || isHanded(task, team)))
      .map((tasks) =>
        teamsOf(tasks.some((task) => live.includes(task)) ? tasks.filter((one) => !one.isDeleted) : tasks),
      )
      .filter((teams) => teams.length);
    const isContested = teamsOf(live).some((team) => !heirs.flat().includes(team));
    const isHandedOver = heirs.flat().some((team) => !lastKeepers.includes(team));
    if (given.length) expect(readers.toSorted(), by('the files give it')).toEqual(given.sort());
    else if (heirs.length) {
      const rule = by(isHandedOver ? 'it is handed over' : isContested ? 'it stays while others wait' : 'it stays');
      expect(heirs.flat(), rule).toEqual(expect.arrayContaining(readers));
      expect(readers.length, rule).toBeLessThanOrEqual(heirs.length);
      for (const teams of heirs)
        expect(
          teams.some((team) => readers.includes(team)),
          rule,
        ).toBe(true);
    } else if (live.length) {
      const rule = by(lastKeepers.length ? 'it goes to one that has waited' : 'it goes to the first');
      expect(
        teamsOf(live).map((team) => [team]),
        rule,
      ).toContainEqual(readers);
    } else expect(readers, by('it is open')).toEqual(EVERYONE);
    this.held = keep(readers);
  }
}

export const RULES = [
  'the files open it',
  'the files give it',
  'it is handed over',
  'it stays while others wait',
  'it stays',
  'it goes to one that has waited',
  'it goes to the first',
  'it is open',
];
