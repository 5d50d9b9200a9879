import { DateTime } from 'luxon';
import type { DayScore } from '../../monitor/results/dto.js';
import type { ChartSpec, Series } from './chart-spec.js';

interface ScoreCard {
  current?: DayScore;
  change: number | null;
  since?: string;
  hasTrend: boolean;
  chart: ChartSpec;
}

/** Rounded down, so that a score short of 100 is never drawn as 100. */
const plotted = (score: number | null): number | null => score && Math.floor(score * 1000) / 1000;

export const dailyChart = (unit: string, series: Series[]): ChartSpec => ({ zone: 'UTC', daily: true, unit, series });

export function scoreChart(trend: DayScore[], target?: number): ChartSpec {
  const first = trend.findIndex(({ score }) => score !== null);
  const points = trend.slice(Math.max(0, first)).map(({ day, score }) => ({ x: Date.parse(day), y: plotted(score) }));
  const series: Series[] = [{ label: 'Score', tone: 'accent', style: 'line', points }];
  if (target !== undefined)
    series.push({ label: 'Target', tone: 'pass', style: 'limit', points: points.map(({ x }) => ({ x, y: target })) });
  return { ...dailyChart('', series), ceiling: 100 };
}

export function scoreCard(trend: DayScore[], target?: string): ScoreCard {
  const first = trend.find((day): day is DayScore & { score: number } => day.score !== null);
  const current = trend.at(-1);
  return {
    current,
    change: first && first !== current && typeof current?.score === 'number' ? current.score - first.score : null,
    since: first && DateTime.fromISO(first.day, { locale: 'en-GB' }).toFormat('d LLL'),
    hasTrend: first !== undefined,
    chart: scoreChart(trend, target === undefined ? undefined : Number(target)),
  };
}
