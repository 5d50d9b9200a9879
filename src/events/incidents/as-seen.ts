import type { Scope } from '../../store/scope.js';
import { IncidentRow, TimelineEntry } from './dto.js';
import type { Sight } from './sight.js';

export const joiningInWords = (task: string, rule: string): string =>
  `It began when ${rule} of ${task} had just gone wrong`;
const JOINING = /^It began when (.*?) of (.*) had just gone wrong$/s;

/** Without the incident that it has joined, unless that is among `roots`, and without the actions that are hidden. */
export function incidentAsSeen(incident: IncidentRow, roots: number[], { tasks, barredActions }: Scope): IncidentRow {
  const isShown = (action: string): boolean => !barredActions.includes(action);
  const toldFor = Object.entries(incident.toldFor)
    .map(([action, ids]) => [action, ids.filter((id) => tasks?.includes(id))] as const)
    .filter(([action, ids]) => isShown(action) && ids.length);
  return {
    ...incident,
    joinedTo: roots.find((id) => id === incident.joinedTo) ?? null,
    told: incident.told.filter(isShown),
    toldFor: Object.fromEntries(toldFor),
  };
}

export function timelineAsSeen(timeline: TimelineEntry[], sight: Sight): TimelineEntry[] {
  const { barredActions } = sight.seen;
  const namesHidden = ({ kind, text }: TimelineEntry): boolean => {
    if (kind === 'told')
      return barredActions.some(
        (action) => text.startsWith(`${action}: `) || text.startsWith(`${action}, `) || text.endsWith(` of ${action}`),
      );
    const [, rule = '', task = ''] = JOINING.exec(text) ?? [];
    return kind === 'joined' && !sight.mayName(task, rule);
  };
  const shown = timeline.filter((entry) => !namesHidden(entry));
  const hasJoined = shown.some(({ kind }) => kind === 'joined') || !timeline.some(({ kind }) => kind === 'joined');
  return shown
    .filter(({ kind }) => hasJoined || kind !== 'separated')
    .map((entry) => ({
      ...entry,
      deliveries: entry.deliveries && entry.deliveries.filter(({ action }) => !barredActions.includes(action)),
    }));
}
