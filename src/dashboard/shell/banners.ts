import type { DeliveryTrouble } from '../../events/deliveries/delivery.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { Health } from '../../monitor/worker/health.js';
import { listed, plural } from '../../support/wording.js';

interface Banner {
  status: 'warn' | 'fail';
  heading: string;
  detail?: string | null;
  link?: string;
}

const SET_ASIDE = 'Some definitions from the dashboard no longer fit the config files, and are not running.';
const FOR_ADMINS = 'An admin can see why.';
const DELIVERY_WORDS: Record<DeliveryTrouble['state'], string> = {
  queued: 'waiting, and will be tried again',
  dead: 'given up',
  unknown: 'cut off, with an unknown outcome',
};

/** What is wrong with Assay itself. */
export function bannersFor(
  health: Health,
  { setAside, access }: ConfigSnapshot,
  troubles: DeliveryTrouble[],
): Banner[] {
  // Either may quote any part of the config.
  const [rejection, fault] = [health.rejection, health.fault].map((text) =>
    text && access.isLimited ? FOR_ADMINS : text,
  );
  const banners: Banner[] = [];
  const fail = (heading: string, detail: string, link?: string): number =>
    banners.push({ status: 'fail', heading, detail, link });
  const firstOf = (lines: string[]): string => `\n${lines.slice(0, 10).join('\n')}`;
  if (health.isStalled || fault)
    fail('The scheduler has stalled.', fault ?? "No checks are starting. See the daemon's log.");
  if (rejection) fail('The new config was rejected, and the old one is still running.', firstOf(rejection.split('\n')));
  if (setAside.length) fail(SET_ASIDE, firstOf(setAside), '/definitions');
  for (const { host, tasks: all } of health.differences) {
    const tasks = all.filter((task) => access.mayName(task));
    if (!tasks.length) continue;
    const heading = `Another daemon on this store, on ${host}, has another config.`;
    banners.push({ status: 'warn', heading, detail: `They differ in: ${listed(tasks, 10)}.` });
  }
  for (const { action, state, count, error } of troubles) {
    const heading = `${action}: ${plural(count, 'delivery', 'deliveries')} ${DELIVERY_WORDS[state]}.`;
    const link = `/system/deliveries?state=${state}`;
    banners.push({ status: state === 'queued' ? 'warn' : 'fail', heading, detail: error, link });
  }
  return banners;
}
