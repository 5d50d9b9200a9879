import fc from 'fast-check';
import { fenceOf, mayRead } from '../../src/definitions/fence/fence.js';
import { fitsAt } from '../../src/definitions/fence/fit.js';
import { claimsOf } from '../../src/monitor/config/access/claims.js';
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
  const reached = {};
  const property = fc.property(stepsOn(data), (steps) => {
    const models = Object.keys(data.spellings).map((table) => new TableModel(table, reached));
    let [world, record] = [EMPTY_WORLD, []];
    for (const step of steps) {
      world = after(world, step, data);
      const teams = new Map(Object.entries(ownersOf(world)).filter(([, { groups }]) => groups));
      const states = world.tasks.map(({ id, owner, origin, isDeleted, edit, place }) => ({
        ...{ task: id.charCodeAt(0), owner, origin, isDeleted, edit },
        place: { source: 'shop', ...place.written },
      }));
      // The record is stored between two loads.
      record = JSON.parse(JSON.stringify(withPresent(record, states, teams)));
      expect(withPresent(record, states, teams).length, 'a reload starts no tenure').toBe(record.length);
      const claims = claimsOf(record, addresses);
      for (const model of models) {
        const [qualified, plain = qualified] = data.spellings[model.table];
        const fits = fitsAt(claims, { source: 'shop', table: plain, qualified, plain });
        const readers = EVERYONE.filter((group) => {
          const fence = fenceOf(claims, (owner) => new Policy(teams, [group]).levelOf([String(owner)]) === 'full');
          return !fence || mayRead(fence, fits);
        });
        model.expectReaders(world, readers);
      }
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 200 * TIMES });
  expect(Object.keys(reached).sort()).toEqual(RULES.toSorted());
});
