import fc from 'fast-check';
import { daemonOn } from '../helpers/daemon.js';
import { EMPTY } from '../helpers/pipeline.js';
import { FILES, named, Project } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';
import { BAD, GOOD, POSITIVE } from '../helpers/scenario.js';

const TASKS = {
  root: { owner: 'ann', dependsOn: [] },
  left: { owner: 'ann', dependsOn: ['root'] },
  right: { owner: 'bob', dependsOn: ['root'] },
  leaf: { owner: 'bob', dependsOn: ['left', 'right'] },
};
const NAMES = Object.keys(TASKS);
const above = (name) => TASKS[name].dependsOn.flatMap((one) => [one, ...above(one)]);

/** The data, the silences, and what each owner has been told. It knows nothing of how Assay decides. */
async function startWorld() {
  const [hook, project] = [await startReceiver(), new Project()];
  const [bad, empty, silenced] = [new Set(), new Set(), new Set()];
  const faultOf = (name) =>
    [name, ...above(name)].some((one) => empty.has(one)) ? 'has_rows' : bad.has(name) ? 'positive' : undefined;
  const write = () =>
    project.write(
      Object.fromEntries(
        NAMES.map((name) => [`${name}.csv`, { has_rows: EMPTY, positive: BAD }[faultOf(name)] ?? GOOD]),
      ),
    );
  const owners = ['ann', 'bob'];
  project.write({
    'assay.yaml': {
      sources: FILES,
      actions: Object.fromEntries(owners.map((owner) => [owner, { type: 'webhook', url: `${hook.url}/${owner}` }])),
      owners: Object.fromEntries(owners.map((owner) => [owner, { events: [owner] }])),
      defaults: { source: 'data', schedule: '0 4 * * *', remindAfter: '999d', rules: named(POSITIVE) },
      tasks: Object.fromEntries(NAMES.toReversed().map((name) => [name, { table: `${name}.csv`, ...TASKS[name] }])),
    },
  });
  write();
  let daemon = await daemonOn(project);
  /** By incident: the events that have arrived. */
  const heard = new Map();
  const [silences, reminders] = [Object.fromEntries(NAMES.map((name) => [name, 0])), [] as string[]];

  function listen() {
    const messages = hook.requests.splice(0).map(({ path, body }) => ({ owner: path.slice(1), ...JSON.parse(body) }));
    for (const event of messages.flatMap(({ events }) => events)) {
      expect([...silenced]).not.toContain(event.task);
      // What is still wrong after a silence is told once more.
      if (event.event === 'reminder') {
        expect(reminders).not.toContain(`${event.incident} ${silences[event.task]}`);
        expect(silences[event.task]).toBeGreaterThan(0);
        reminders.push(`${event.incident} ${silences[event.task]}`);
        if (!heard.has(event.incident)) heard.set(event.incident, [{ ...event, event: 'failed' }]);
        continue;
      }
      const earlier = heard.get(event.incident) ?? [];
      const story = [...earlier, event].map((one) => `${one.event}${one.upstream ? ' as follower' : ''}`).join(', ');
      // A failure is told once as another's follower for each cause, and at most once in its own right. A recovery follows one.
      expect(`${event.task} ${event.rule}: ${story}`).toMatch(
        /: (?=failed)(failed as follower(, |$))*(failed(, |$))?(resolved( as follower)?)?$/,
      );
      expect(
        earlier.filter(({ joinedTo }) => joinedTo && joinedTo === event.joinedTo && event.event === 'failed'),
      ).toEqual([]);
      if (event.upstream) expect(above(event.task)).toContain(event.upstream.task);
      heard.set(event.incident, [...earlier, event]);
    }
    return messages;
  }
  const night = () => daemon.pass('1d');
  const toggle = (set, name) => (set.delete(name) || set.add(name), write());
  async function endSilences() {
    silenced.clear();
    for (const { id } of await daemon.get('/api/silences')) await daemon.send('DELETE', `/api/silences/${id}`);
  }

  const steps = {
    night,
    spoilOrMend: (name) => toggle(bad, name),
    emptyOrRefill: (name) => toggle(empty, name),
    run: (name) => daemon.run(name),
    async silence(name) {
      await daemon.post('/api/silences', { task: name, for: '300d', reason: 'Planned work' });
      silenced.add(name);
      silences[name]++;
    },
    endSilences,
    refuseOrAccept: () => (hook.answer = hook.answer === 200 ? 400 : 200),
    replay: () => daemon.post('/api/deliveries/replay'),
    async restart() {
      await daemon.stop();
      daemon = await daemonOn(project, { now: daemon.clock.time });
    },
    /** With nothing in the way, each owner comes to know just what is wrong. */
    async calm() {
      hook.answer = 200;
      await endSilences();
      await steps.replay();
      await daemon.settle();
      await night();
      listen();
      const known = [...heard.values()].map((events) => events.at(-1)).filter(({ event }) => event !== 'resolved');
      const open = (await daemon.get('/api/incidents')).items;
      for (const name of NAMES) {
        const [fault, own] = [faultOf(name), known.filter(({ task }) => task === name)];
        // A rule on an empty table has nothing to judge, so what it knew stands.
        if (fault !== 'has_rows') expect(own.filter(({ rule }) => rule !== fault)).toEqual([]);
        if (!fault) continue;
        const isExplained = (other) => above(name).includes(other.task) && faultOf(other.task);
        const toOwner = known.filter(({ owner }) => owner === TASKS[name].owner);
        const stories = toOwner.filter((one) =>
          one.task === name
            ? one.rule === fault && (!one.upstream || isExplained(one.upstream))
            : isExplained(one.upstream ?? one) || isExplained(one),
        );
        expect([name, fault, stories.length > 0]).toEqual([name, fault, true]);
        expect([name, open.some(({ task, affected }) => task === name || affected.includes(name))]).toEqual([
          name,
          true,
        ]);
      }
      await night();
      expect(listen()).toEqual([]);
    },
  };

  return {
    async take({ step, name }) {
      await steps[step](name);
      await daemon.settle();
      listen();
    },
    stop: () => daemon.stop(),
  };
}

const WEIGHTS = {
  night: 7,
  spoilOrMend: 5,
  emptyOrRefill: 4,
  run: 5,
  silence: 2,
  endSilences: 2,
  refuseOrAccept: 2,
  replay: 2,
  restart: 1,
  calm: 3,
};
const STEP = fc.record({
  step: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([step, weight]) => Array(weight).fill(step))),
  name: fc.constantFrom('root', ...NAMES),
});

test(
  'through silences, faults upstream, refusals and replays, no fault is hidden or told twice, and no recovery is made up or lost',
  () =>
    fc.assert(
      fc.asyncProperty(fc.noBias(fc.array(STEP, { minLength: 40, maxLength: 40 })), async (steps) => {
        const world = await startWorld();
        try {
          for (const step of [{ step: 'night' }, ...steps, { step: 'calm' }]) await world.take(step);
        } finally {
          await world.stop();
        }
      }),
      { seed: Number(process.env.SEED ?? 16), numRuns: Number(process.env.RUNS ?? 4), endOnFailure: true },
    ),
  3_600_000,
);
