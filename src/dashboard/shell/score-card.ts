import { DateTime } from 'luxon';
import type { DayScore } from '../../monitor/results/dto.js';
import type { ChartSpec } from './chart-spec.js';

interface ScoreCard {
  current?: DayScore;
  change: number | null;
  since?: string;
  hasTrend: boolean;
  chart: ChartSpec;
}

/** Rounded down, so that a score short of 100 is never drawn as 100. */
const plotted = (score: number | null): number | null => score && Math.floor(score * 1000) / 1000;

export function scoreChart(trend: DayScore[], target?: number): ChartSpec {
  const known = trend.slice(
    Math.max(
      0,
      trend.findIndex(({ score }) => score !== null),
    ),
  );
  const points = known.map(({ day, score }) => ({ x: Date.parse(day), y: plotted(score) }));
  const goal =
    target === undefined
      ? []
      : [
          {
            label: 'Target',
            tone: 'pass' as const,
            style: 'limit' as const,
            points: points.map(({ x }) => ({ x, y: target })),
          },
        ];
  return {
    zone: 'UTC',
    daily: true,
    unit: '',
    ceiling: 100,
    series: [{ label: 'Score', tone: 'accent', style: 'line', points }, ...goal],
  };
}

export function scoreCard(trend: DayScore[], target?: string): ScoreCard {
  const first = trend.find(({ score }) => score !== null);
  const current = trend.at(-1);
  const hasChange = first && first !== current && typeof current?.score === 'number';
  return {
    current,
    change: hasChange ? (current.score ?? 0) - (first.score ?? 0) : null,
    since: first && DateTime.fromISO(first.day, { locale: 'en-GB' }).toFormat('d LLL'),
    hasTrend: first !== undefined,
    chart: scoreChart(trend, target === undefined ? undefined : Number(target)),
  };
}
