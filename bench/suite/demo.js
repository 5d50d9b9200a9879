import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ASSAY, expectEqual, median, round } from '../support.js';

const TOKEN = 'bench-token';

/** From launching the demo until it says that it is ready. It refuses a demo that lacks what it is meant to show. */
export async function demoStart(rounds = 3) {
  const seconds = [];
  while (seconds.length < rounds) seconds.push(await startOnce());
  const all = seconds.map((one) => round(one, 1)).join(', ');
  console.log(`The demo's start: ${round(median(seconds), 1)} s (the median of ${all})`);
}

async function startOnce() {
  const started = performance.now();
  const child = spawn(ASSAY[0], [ASSAY[1], 'demo', '--port', '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ASSAY_API_TOKEN: TOKEN },
  });
  const ended = once(child, 'exit');
  try {
    const url = await new Promise((resolve, reject) => {
      let printed = '';
      child.stdout.on('data', (text) => {
        const [, origin] = /is ready[^]*?(http:\S+)\/sign-in/.exec((printed += text)) ?? [];
        if (origin) resolve(origin);
      });
      ended.then(() => reject(new Error('The demo did not start')), reject);
    });
    const seconds = (performance.now() - started) / 1000;
    await expectWhole(url);
    return seconds;
  } finally {
    child.kill();
    await ended;
  }
}

async function expectWhole(url) {
  const list = async (path) =>
    (await (await fetch(`${url}/api/${path}`, { headers: { authorization: `Bearer ${TOKEN}` } })).json()).items;
  const incidents = await list('incidents?state=all&limit=200');
  const totals = await list('tasks/orders/rules/total_adds_up/results?limit=200');
  const visits = await list('tasks/visits/rules/visits_usual/results?limit=200');
  const shows = {
    'a trend': totals.length >= 90,
    followers: incidents.some(({ task, affected }) => task === 'stock' && affected.length === 3),
    'a cause': totals.some(({ causes }) => JSON.stringify(causes ?? []).includes('channel')),
    'a late day': incidents.some(({ rule, closedAt }) => rule === 'has_rows' && closedAt),
    'a band': visits.filter(({ detail }) => detail?.bounds).length > 60,
  };
  expectEqual(
    Object.keys(shows).filter((name) => !shows[name]),
    [],
    'what the demo lacks',
  );
}
