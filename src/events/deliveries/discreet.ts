import type { IncidentEvent, Notice, Outcome } from '../../actions/notice.js';

/** Whether a task or its rule may be named, in an event that is `about` another. */
export type MayName = (task: string, rule?: string, about?: Pick<Outcome, 'task' | 'rule'>) => boolean;

const UNNAMED = 'another task';

/** The notice without the other tasks that its readers must not know of. */
export function discreet(notice: Notice, mayName: MayName): Notice {
  // Whichever task finds a source working again tells all who heard of its outage.
  const isOfStranger = ({ kind, task }: Outcome): boolean => kind === 'source' && !mayName(task);
  const unnamed = <O extends Outcome>(outcome: O): O =>
    isOfStranger(outcome) ? { ...outcome, task: UNNAMED, owner: undefined, runbook: undefined } : outcome;
  const ofHeading = [...notice.events, ...notice.results].filter(({ task }) => task === notice.task);
  return {
    ...notice,
    ...(ofHeading.length &&
      ofHeading.every(isOfStranger) && { task: UNNAMED, owner: null, link: notice.link.replace(/tasks\/[^/]*$/, '') }),
    events: notice.events.map((event) => unnamed(withoutNeighbours(event, mayName))),
    results: notice.results.map(unnamed),
  };
}

function withoutNeighbours(event: IncidentEvent, mayName: MayName): IncidentEvent {
  const { upstream, downstream, affected, incident, incidentLink } = event;
  const named = (tasks: string[] = []): string[] | undefined => {
    const left = tasks.filter((task) => mayName(task, undefined, event));
    return left.length ? left : undefined;
  };
  const standsAlone = upstream && !mayName(upstream.task, upstream.rule, event);
  return {
    ...event,
    downstream: named(downstream),
    affected: named(affected),
    ...(standsAlone && {
      upstream: undefined,
      joinedTo: undefined,
      incidentLink: incidentLink?.replace(/\d+$/, String(incident)),
    }),
  };
}
