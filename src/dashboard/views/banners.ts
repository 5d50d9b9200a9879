import type { DeliveryTrouble, Health } from '../../monitor/health.js';
import { plural } from '../../support/wording.js';

export interface Banner {
  status: 'warn' | 'fail';
  heading: string;
  detail?: string | null;
}

const DELIVERY_WORDS: Record<DeliveryTrouble['state'], string> = {
  queued: 'waiting, and will be tried again',
  dead: 'given up',
  unknown: 'cut off, with an unknown outcome',
};

/** What is wrong with Assay itself. */
export async function bannersFor(health: Health): Promise<Banner[]> {
  const banners: Banner[] = (await health.deliveryTroubles()).map(({ action, state, count, error }) => ({
    status: state === 'queued' ? 'warn' : 'fail',
    heading: `${action}: ${plural(count, 'delivery', 'deliveries')} ${DELIVERY_WORDS[state]}.`,
    detail: error,
  }));
  if (health.isStalled)
    banners.unshift({
      status: 'fail',
      heading: 'The scheduler has stalled.',
      detail: "No checks are starting. See the daemon's log.",
    });
  return banners;
}
