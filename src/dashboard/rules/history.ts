import { IncidentRow } from '../../events/incidents/dto.js';
import type { StoredResult } from '../../monitor/results/entities.js';
import type { Bounds } from '../../rules/kind.js';
import { distinctBy } from '../../support/collections.js';
import { NUMBER } from '../../support/exact.js';
import type { ChartSpec, Series } from '../shell/chart-spec.js';

export const MOST_POINTS = 1500;

interface Marks {
  versions: { version: number; createdAt: Date }[];
  incidents: Pick<IncidentRow, 'openedAt' | 'status'>[];
}

/** Each result with the limits that held at its time. Undefined if none has a figure. */
export function historyChart(
  results: StoredResult[],
  { versions, incidents }: Marks,
  unit: string | undefined,
  zone: string,
): ChartSpec | undefined {
  // A window of days is drawn at its own date, whatever the zone of the page.
  const daily =
    results.length > 0 &&
    results.every(({ windowStart }) => windowStart?.length === 10) &&
    distinctBy(results, ({ windowStart }) => windowStart).length === results.length;
  const xOf = ({ at, windowStart }: StoredResult): number => (daily ? Date.parse(String(windowStart)) : +at);
  const isRowRule = results.some(({ failed }) => failed !== null);
  const numberOf = ({ failed, value }: StoredResult): number | null =>
    isRowRule ? failed : value !== null && NUMBER.test(value) ? Number(value) : null;
  const limit = (
    key: keyof Bounds,
    label: string,
    tone: Series['tone'],
    style: Series['style'] = 'limit',
  ): Series[] => {
    const points = results.map((result) => ({ x: xOf(result), y: result.detail.bounds?.[key] ?? null }));
    return points.some(({ y }) => y !== null) ? [{ label, tone, style, points }] : [];
  };
  const isBand = results.some(({ detail }) => detail.bounds?.expected !== undefined);
  const limits = isBand
    ? [
        ...limit('min', 'Low', 'accent', 'edge'),
        ...limit('expected', 'Expected', 'muted'),
        ...limit('max', 'High', 'accent', 'band'),
      ]
    : [
        ...limit('min', 'Lowest allowed', 'fail'),
        ...limit('max', isRowRule ? 'Fails above' : 'Highest allowed', 'fail'),
        ...limit('warn', 'Warns above', 'warn'),
      ];
  const first = Math.min(...results.map(({ at }) => +at));
  const marks: ChartSpec['marks'] = [
    ...versions
      .filter(({ version }) => version > 1)
      .map(({ version, createdAt }) => ({
        x: createdAt.getTime(),
        label: `edited (v${version})`,
        tone: 'muted' as const,
      })),
    ...incidents.map(({ openedAt, status }) => ({ x: +openedAt, label: 'incident', tone: status })),
  ];
  const points = results.map((result) => ({ x: xOf(result), y: numberOf(result), status: result.status }));
  if (points.every(({ y }) => y === null)) return undefined;
  return {
    zone,
    daily,
    unit: isRowRule ? 'failing rows' : (unit ?? ''),
    floor: isRowRule ? 0 : undefined,
    series: [{ label: isRowRule ? 'Failing rows' : 'Value', tone: 'accent', style: 'line', points }, ...limits],
    marks: marks.filter(({ x }) => x >= first).sort((a, b) => a.x - b.x),
  };
}
