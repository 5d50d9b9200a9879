import fc from 'fast-check';
import { fenceOf, isFencedByName } from '../../src/definitions/fence/fence.js';
import { claimsOf } from '../../src/monitor/config/access/claims.js';
import { knownSources } from '../../src/monitor/config/access/known-sources.js';
import { Policy } from '../../src/monitor/config/access/policy.js';
import { SourceAddresses } from '../../src/monitor/config/access/source-addresses.js';
import { withPresent } from '../../src/monitor/config/access/tenures.js';
import {
  after,
  EMPTY_WORLD,
  EVERYONE,
  IN_DATABASE,
  IN_FOLDER,
  ownersOf,
  RULES,
  SEED,
  stepsOn,
  TableModel,
  TIMES,
} from '../helpers/table-keepers.js';

const sourceOf = (type, options) => new Map([['shop', { name: 'shop', type, options, baseDir: '.' }]]);

test.each([
  ['a folder', IN_FOLDER, sourceOf({ name: 'files' }, { path: '.' })],
  ['a database', IN_DATABASE, sourceOf({ name: 'postgres', schemes: ['postgres'] }, { url: 'postgres://db/shop' })],
])('the tables of %s go to teams as the manual says, through any sequence of edits', (_, data, sources) => {
  const addresses = new SourceAddresses(sources, {});
  const listed = Object.values(data.spellings).map(([qualified, plain = qualified]) => ({ qualified, plain }));
  const known = knownSources(
    new Map([['shop', data === IN_FOLDER ? { root: '/data/' } : { listed }]]),
    addresses,
    {},
    1,
  );
  const reached = {};
  const property = fc.property(stepsOn(data), (steps) => {
    const models = Object.keys(data.spellings).map((table) => new TableModel(table, reached));
    let [world, record] = [EMPTY_WORLD, []];
    for (const [index, step] of steps.entries()) {
      world = after(world, step, data);
      const teams = new Map(Object.entries(ownersOf(world)).filter(([, { groups }]) => groups));
      const states = world.tasks.map(({ id, owner, origin, isDeleted, edit, place }) => ({
        ...{ task: id.charCodeAt(0), owner, origin, isDeleted, edit },
        place: { source: 'shop', ...place.written },
      }));
      // The record is stored between two loads.
      record = JSON.parse(JSON.stringify(withPresent(record, states, teams, index + 1)));
      expect(withPresent(record, states, teams, index + 2).length, 'a reload starts no tenure').toBe(record.length);
      const claimed = { claims: claimsOf(record, addresses, known), sources: known };
      for (const model of models) {
        const spellings = data.spellings[model.table];
        const readers = EVERYONE.filter((group) => {
          const fence = fenceOf(claimed, (owner) => new Policy(teams, [group]).levelOf([String(owner)]) === 'full');
          return !isFencedByName(fence, { source: 'shop', table: spellings[index % spellings.length] });
        });
        model.expectReaders(world, readers);
      }
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 200 * TIMES });
  expect(Object.keys(reached).sort()).toEqual(RULES.toSorted());
});
