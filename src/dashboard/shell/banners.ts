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

const DELIVERY_WORDS: Record<DeliveryTrouble['state'], string> = {
  queued: 'waiting, and will be tried again',
  dead: 'given up',
  unknown: 'cut off, with an unknown outcome',
};

/** What is wrong with Assay itself. */
export function bannersFor(health: Health, { setAside }: ConfigSnapshot, troubles: DeliveryTrouble[]): Banner[] {
  const { rejection } = health;
  const banners: Banner[] = [];
  if (health.isStalled || health.fault)
    banners.push({
      status: 'fail',
      heading: 'The scheduler has stalled.',
      detail: health.fault ?? "No checks are starting. See the daemon's log.",
    });
  if (rejection)
    banners.push({
      status: 'fail',
      heading: 'The new config was rejected, and the old one is still running.',
      detail: `\n${rejection.split('\n', 10).join('\n')}`,
    });
  if (setAside.length)
    banners.push({
      status: 'fail',
      heading: 'Some definitions from the dashboard no longer fit the config files, and are not running.',
      detail: `\n${setAside.slice(0, 10).join('\n')}`,
      link: '/definitions',
    });
  for (const { host, tasks } of health.differences)
    banners.push({
      status: 'warn',
      heading: `Another daemon on this store, on ${host}, has another config.`,
      detail: `They differ in: ${listed(tasks, 10)}.`,
    });
  for (const { action, state, count, error } of troubles) {
    const heading = `${action}: ${plural(count, 'delivery', 'deliveries')} ${DELIVERY_WORDS[state]}.`;
    banners.push({
      status: state === 'queued' ? 'warn' : 'fail',
      heading,
      detail: error,
      link: `/system/deliveries?state=${state}`,
    });
  }
  return banners;
}
