import { dataRowOptions, isNamedIn, reachesOwner, type ActionDefinition } from '../../actions/action.js';
import type { EventType, IncidentEvent, Notice, Outcome } from '../../actions/notice.js';
import { type Subscription, isClean } from '../../actions/subscription.js';
import { distinct, groupBy } from '../../support/collections.js';
import type { Incident } from './entities.js';
import type { Join } from './join.js';

export interface Announcement {
  event: IncidentEvent;
  incident: Incident;
  /** The checks that it concerns: one, or all that an unreachable source has stopped. */
  checks: string[];
  /** The actions that heard of this incident before this run. */
  told: string[];
  /** An unreachable source is one incident for all tasks, and each action hears of it once. */
  isShared: boolean;
  join?: Join;
  /** Whether it has been told before, as part of another incident. Only people need to hear it again. */
  isRetold?: boolean;
}

export interface RunNews {
  heading: Omit<Notice, 'fired' | 'events' | 'results'>;
  results: Outcome[];
  announcements: Announcement[];
}

export type Routed = [ActionDefinition, Notice];

const OPENINGS: EventType[] = ['warned', 'failed', 'error', 'newViolations', 'reminder'];

/**
 * One notice for each action that this run fires. `others` are the subscriptions of all tasks: whichever task finds
 * a source working again tells everyone who heard that it was not.
 */
export function route(
  { heading, results, announcements }: RunNews,
  own: Subscription[],
  others: Subscription[],
): Routed[] {
  const hasSharedNews = announcements.some(({ isShared }) => isShared);
  return [...groupBy(hasSharedNews ? [...own, ...others] : own, ({ action }) => action.name).values()].flatMap(
    (subscriptions) => {
      const { action } = subscriptions[0] as Subscription;
      if (dataRowOptions(action)) return [];
      const mine = subscriptions.filter((subscription) => own.includes(subscription));
      const events: IncidentEvent[] = [];
      for (const announcement of announcements) {
        const { event, told, isShared, isRetold } = announcement;
        if (isRetold && !action.type.isMessage) continue;
        const wasTold = isNamedIn(action, told) || events.some(({ incident }) => incident === event.incident);
        const wants =
          isShared && event.event !== 'error'
            ? wasTold && subscriptions.some(({ when }) => when.includes(event.event))
            : wantsEvent(mine, announcement, wasTold);
        if (wants) events.push(event);
      }
      const byRun = mine.flatMap((subscription) => runEvents(subscription, results));
      if (!events.length && !byRun.length) return [];

      const covered = new Set(byRun.flatMap((fired) => fired.results));
      const ofEvents = new Set(events.map(({ rule, group }) => JSON.stringify([rule, group])));
      const notice = {
        ...heading,
        fired: distinct([...events.map(({ event }) => event), ...byRun.map(({ type }) => type)]),
        events,
        results: results.filter(
          (result) => covered.has(result) || ofEvents.has(JSON.stringify([result.rule, result.group])),
        ),
      };
      return [[action, notice] as Routed];
    },
  );
}

/** The actions that a task tells of an outage, whether or not they have heard of it already. */
export function hearersOfOutage(announcement: Announcement, own: Subscription[], others: Subscription[]): string[] {
  if (!announcement.isShared || announcement.event.event !== 'error') return [];
  const hearers = own.filter((one) => wantsEvent([one], announcement, false));
  // An owner's mail may have been left out for that of another task's action, which then speaks for this task too.
  const standIns = others.filter(
    ({ action }) => isNamedIn(action, announcement.told) && hearers.some((one) => reachesOwner(action, one.action)),
  );
  return distinct([...hearers, ...standIns].map(({ action }) => action.name));
}

function wantsEvent(
  subscriptions: Subscription[],
  { event: { event }, checks, isShared }: Announcement,
  wasTold: boolean,
): boolean {
  const listening = subscriptions.filter(
    (subscription) => !subscription.checks || checks.some((check) => subscription.checks?.includes(check)),
  );
  const asking = listening.find(({ when }) => when.includes(event));
  if (!asking || (isShared && wasTold)) return false;
  // Someone who asks for recoveries alone can never have been told of an opening.
  const hearsOpenings = listening.some(({ when }) => when.some((type) => OPENINGS.includes(type)));
  return event !== 'resolved' || wasTold || !asking.action.type.isMessage || !hearsOpenings;
}

function runEvents({ when, checks }: Subscription, all: Outcome[]): { type: EventType; results: Outcome[] }[] {
  const results = all.filter(({ rule }) => !checks || checks.includes(rule));
  return when
    .filter((type) => type === 'run' || (type === 'passed' && isClean(results)))
    .map((type) => ({ type, results }));
}
