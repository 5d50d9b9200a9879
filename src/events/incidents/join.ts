import { aboutRule } from '../../definitions/config.js';
import { groupBy } from '../../support/collections.js';
import type { RunContext } from './observe.js';
import { leadersAmong } from './same-fault.js';
import { troublesOf, type Sighted } from './sighted.js';
import { newlyExplains, stillExplains, type UpstreamIncident } from './upstream.js';

/** What explains a subject's trouble. With neither, it stands alone. */
export interface Join {
  /** Another subject of the task, which has met the same fault. */
  leader?: Sighted;
  /** The one that it has joined, or that its leader has. */
  upstream?: UpstreamIncident;
  /** Whether its trouble is first put down to that one in this run. */
  isFresh: boolean;
  /** Whether it is still wrong, and what it had joined no longer explains that. */
  isReleased: boolean;
}

/** The third stage: finds the subjects that have one cause. */
export function joinsOf(
  all: Sighted[],
  above: UpstreamIncident[],
  { registered: { task }, config, startedAt }: RunContext,
): Map<Sighted, Join> {
  const ofChecks = all.filter(({ subject }) => !subject.source);
  // A leader's silence covers those that follow it, so a team's own rules follow only each other.
  const byTeam = groupBy(ofChecks, ({ observations: [seen] }) => {
    const { owner } = aboutRule(task, seen?.result.rule ?? null);
    return config.teams.has(String(owner)) ? owner : task.options.owner;
  });
  const leaders = new Map([...byTeam.values()].flatMap((own) => [...leadersAmong(own, task)]));
  const byId = new Map(ofChecks.map((one) => [one.incident?.id, one]));
  return new Map(
    ofChecks.map((one) => {
      const formerId = one.incident?.joinedTo;
      const isTroubled = troublesOf(one).length > 0;
      // One that is mended, or has nothing to judge, stays where it was.
      const leader = isTroubled ? leaders.get(one) : formerId ? byId.get(formerId) : undefined;
      const upstream = upstreamOf(leader ?? one, above, startedAt);
      const isReleased = isTroubled && !!formerId && formerId !== (leader ? leader.incident?.id : upstream?.id);
      const isFresh = !one.incident?.openedAt || (leader ?? one).incident?.joinedTo !== upstream?.id;
      return [one, { leader, upstream, isFresh, isReleased }];
    }),
  );
}

/** Trouble that it had before, in its own right, joins nothing. */
function upstreamOf(one: Sighted, above: UpstreamIncident[], startedAt: Date): UpstreamIncident | undefined {
  const [{ incident }, troubles] = [one, troublesOf(one)];
  const former = above.find(({ id }) => id === incident?.joinedTo);
  if (former && incident && troubles.every((seen) => stillExplains(former, incident, seen, startedAt))) return former;
  if (!troubles.length || (incident?.openedAt && !incident.joinedTo)) return undefined;
  return above.find((other) => other !== former && troubles.every((seen) => newlyExplains(other, seen)));
}
