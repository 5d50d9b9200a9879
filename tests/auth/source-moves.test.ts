import fc from 'fast-check';
import { keepersAmong } from '../../src/definitions/fence/keepers.js';
import { ListedTables } from '../../src/definitions/fence/listed-tables.js';
import { claimsOf } from '../../src/monitor/config/access/claims.js';
import { SourceAddresses } from '../../src/monitor/config/access/source-addresses.js';
import { withPresent } from '../../src/monitor/config/access/tenures.js';
import { SEED, TIMES } from '../helpers/table-keepers.js';

const OWNERS = ['hr', 'sales', 'it'];
const TEAMS = new Map(OWNERS.map((owner) => [owner, { groups: [owner] }]));
const TYPE = { name: 'postgres', schemes: ['postgres'] };

/** Sources on hosts, and tasks that all name one table. Every change is a load of the config. */
class Installation {
  hosts = { a: 'one', b: 'one', c: 'two', d: 'two', e: 'three', f: 'four' };
  tasks = [];
  stored = '{}';
  private moment = 0;
  private tenures = [];
  private addresses = new SourceAddresses(new Map(), {});

  load(hosts = {}) {
    Object.assign(this.hosts, hosts);
    const sources = Object.entries(this.hosts).map(([name, host]) => [
      name,
      { name, type: TYPE, options: { url: `postgres://${host}/shop` } },
    ]);
    this.addresses = new SourceAddresses(new Map(sources), JSON.parse(this.stored), ++this.moment);
    this.stored = JSON.stringify(Object.fromEntries(this.addresses.all));
    const states = this.tasks.map(({ source, ...task }, id) => ({
      ...task,
      task: id,
      edit: id,
      origin: 'dashboard',
      place: { source, table: 'pay' },
    }));
    this.tenures = withPresent(this.tenures, states, TEAMS, this.moment);
  }

  sourcesOn = (host) => Object.keys(this.hosts).filter((name) => this.hosts[name] === host);

  claims(sources = Object.keys(this.hosts)) {
    const known = sources.map((name) => [name, { name, tables: new ListedTables() }]);
    return claimsOf(this.tenures, this.addresses, new Map(known));
  }

  keeperOn = (host) => keepersAmong(this.claims(this.sourcesOn(host)))[0]?.owner;

  /** Whether the team has a task on one of these sources that is not deleted. */
  reads = (team, sources) =>
    this.tasks.some(({ owner, source, isDeleted }) => owner === team && !isDeleted && sources.includes(source));

  /** Hosts between which sources have gone. One that goes there next counts as following those, and is no stranger. */
  private families = {};
  familyOf = (host) => (this.families[host] ? this.familyOf(this.families[host]) : host);
  areRelated = (one, other) => this.familyOf(one) === this.familyOf(other);

  relate(from, to) {
    if (!this.areRelated(from, to)) this.families[this.familyOf(from)] = to;
  }

  /** In one load, or in one for each source. */
  repoint(from, to, { isAtOnce, isReversed }) {
    this.relate(from, to);
    const moves = this.sourcesOn(from).map((name) => ({ [name]: to }));
    for (const move of isAtOnce ? [Object.assign({}, ...moves)] : isReversed ? moves.reverse() : moves) this.load(move);
  }
}

/** Each is given a source, its host, another host that has sources, and one that has never had any. */
const STEPS = {
  save(site, { source, owner }) {
    site.tasks.push({ source, owner, isDeleted: false });
    site.load();
  },
  delete(site, { source }) {
    Object.assign(site.tasks.find((task) => task.source === source) ?? {}, { isDeleted: true });
    site.load();
  },
  switchSource(site, { source, host }) {
    const [keeper, peer] = [site.keeperOn(host), site.sourcesOn(host).findLast((name) => name !== source)];
    const task = site.tasks.find((one) => one.source === source && !one.isDeleted);
    if (!peer || !task) return;
    task.source = peer;
    site.load();
    expect(site.keeperOn(host)).toBe(keeper);
  },
  part(site, { source, host, other, fresh, how }) {
    const [keeper, to] = [site.keeperOn(host), (how.isAtOnce && other) || fresh];
    const there = !site.areRelated(host, to) && site.keeperOn(to);
    site.relate(host, to);
    site.load({ [source]: to });
    if (site.reads(keeper, site.sourcesOn(host))) expect(site.keeperOn(host)).toBe(keeper);
    if (to === fresh && site.reads(keeper, [source])) expect(site.keeperOn(to)).toBe(keeper);
    if (there) expect(site.keeperOn(to)).toBe(there);
  },
  move(site, { host, fresh, how }) {
    const keeper = site.keeperOn(host);
    site.repoint(host, fresh, how);
    expect(site.keeperOn(fresh)).toBe(keeper);
  },
  moveAndRollBack(site, { host, fresh, how }) {
    const keeper = site.keeperOn(host);
    site.repoint(host, fresh, how);
    site.repoint(fresh, host, { ...how, isAtOnce: false });
    expect(site.keeperOn(host)).toBe(keeper);
  },
  merge(site, { host, other, how }) {
    if (site.areRelated(host, other)) return;
    const keeper = site.keeperOn(other) ?? site.keeperOn(host);
    site.repoint(host, other, how);
    expect(site.keeperOn(other)).toBe(keeper);
  },
  slip(site, { source, host, other, fresh, how }) {
    if (!how.isAtOnce && site.areRelated(host, other)) return;
    const keepers = () => [host, other].map((one) => site.keeperOn(one));
    const before = keepers();
    site.load({ [source]: how.isAtOnce ? fresh : other });
    if (before[1]) expect(site.keeperOn(other)).toBe(before[1]);
    site.load({ [source]: host });
    expect(keepers()).toEqual(before);
  },
  add(site, { host, fresh }) {
    const keeper = site.keeperOn(host);
    site.load({ [fresh]: host });
    expect(site.keeperOn(host)).toBe(keeper);
  },
  remove(site, { source, host }) {
    const [keeper, peer] = [site.keeperOn(host), site.sourcesOn(host).find((name) => name !== source)];
    if (!peer) return;
    for (const task of site.tasks) if (task.source === source && !task.isDeleted) task.source = peer;
    delete site.hosts[source];
    site.load();
    expect(site.keeperOn(host)).toBe(keeper);
  },
  rename(site, { source, host, fresh }) {
    const keeper = site.keeperOn(host);
    delete site.hosts[source];
    site.load({ [fresh]: host });
    for (const task of site.tasks) if (task.source === source && !task.isDeleted) task.source = fresh;
    site.load();
    expect(site.keeperOn(host)).toBe(keeper);
  },
};

test('no move, merger, slip or new name of sources takes a table from its team', () => {
  const step = fc.record({
    kind: fc.constantFrom('save', 'save', ...Object.keys(STEPS)),
    picks: fc.tuple(fc.nat(11), fc.nat(11)),
    owner: fc.constantFrom(...OWNERS),
    how: fc.record({ isAtOnce: fc.boolean(), isReversed: fc.boolean() }),
  });
  const follow = (steps) => {
    const site = new Installation();
    site.load();
    for (const [index, { kind, picks, ...rest }] of steps.entries()) {
      const pick = (list, turn) => list[picks[turn] % list.length];
      const [source, host] = pick(Object.entries(site.hosts), 0);
      const other = pick(
        [...new Set(Object.values(site.hosts))].filter((one) => one !== host),
        1,
      );
      if (other || !['merge', 'slip'].includes(kind))
        STEPS[kind](site, { source, host, other, fresh: `new${index}`, ...rest });
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 25, size: 'max' }), follow), {
    seed: SEED,
    numRuns: 1000 * TIMES,
  });
});

test('a year of failovers adds no claims, and next to nothing to what is stored', () => {
  const site = new Installation();
  site.tasks = [...'abc'].map((source, index) => ({ source, owner: OWNERS[index], isDeleted: false }));
  site.load({ c: 'one' });
  const sizes = Array.from({ length: 365 }, () => {
    site.load({ a: 'green' });
    const away = site.claims().length;
    site.load({ a: 'one' });
    return [away, site.claims().length];
  });
  expect(sizes.at(-1)).toEqual(sizes[0]);
  expect(site.keeperOn('one')).toBe('hr');
  expect(site.stored.length).toBeLessThan(200_000);
});
