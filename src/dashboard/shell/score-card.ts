import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { Span, type DayScore } from '../../monitor/results/dto.js';
import { TaskDayRepository } from '../../monitor/results/task-day.repository.js';
import { trendByRun } from '../../monitor/results/trend.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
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

function withTarget(points: Series['points'], target?: number): Series[] {
  const score: Series = { label: 'Score', tone: 'accent', style: 'line', points };
  if (target === undefined) return [score];
  return [score, { label: 'Target', tone: 'pass', style: 'limit', points: points.map(({ x }) => ({ x, y: target })) }];
}

export function scoreChart(trend: DayScore[], target?: number): ChartSpec {
  const first = trend.findIndex(({ score }) => score !== null);
  const points = trend.slice(Math.max(0, first)).map(({ day, score }) => ({ x: Date.parse(day), y: plotted(score) }));
  return { ...dailyChart('', withTarget(points, target)), ceiling: 100 };
}

/** Up to this many days, a history is drawn by run. */
const SHORT_HISTORY = 2;
const MOST_RUNS = 500;

/** Draws the score of some tasks. */
@Injectable()
export class ScoreCards {
  constructor(
    private readonly runs: RunRepository,
    private readonly taskDays: TaskDayRepository,
  ) {}

  async of(taskIds: number[], span: Span, zone: string, target?: string): Promise<ScoreCard> {
    const { scores: trend } = await this.taskDays.trend(taskIds, span);
    const aim = target === undefined ? undefined : Number(target);
    const start = trend.findIndex(({ score }) => score !== null);
    const [first, current] = [trend[start], trend.at(-1)];
    const changeFrom = (score?: number | null): number | null =>
      typeof score === 'number' && typeof current?.score === 'number' ? current.score - score : null;
    const byRun =
      first && trend.length - start <= SHORT_HISTORY
        ? await this.byRun(taskIds, { from: first.day, to: span.to }, zone)
        : [];
    if (byRun.length < 2) {
      const since = first && DateTime.fromISO(first.day, { locale: 'en-GB' }).toFormat('d LLL');
      const change = first === current ? null : changeFrom(first?.score);
      return { current, change, since, hasTrend: !!first, chart: scoreChart(trend, aim) };
    }
    const series = withTarget(
      byRun.map(({ at, score }) => ({ x: +at, y: plotted(score) })),
      aim,
    );
    const chart = { zone, daily: false, unit: '', series, ceiling: 100 };
    return { current, change: changeFrom(byRun[0]?.score), since: 'the first run', hasTrend: true, chart };
  }

  private async byRun(taskIds: number[], span: Span, zone: string): Promise<ReturnType<typeof trendByRun>> {
    const tallies = await this.taskDays.talliesByTask(taskIds, span);
    const runs = await this.runs.tallies([...tallies.keys()], MOST_RUNS);
    if (runs.length === MOST_RUNS) return [];
    const recent = runs.filter(({ at }) => at >= DateTime.fromISO(span.from, { zone }).toJSDate());
    const idle = [...tallies].flatMap(([id, days]) =>
      recent.some(({ taskId }) => taskId === id) ? [] : (days.at(-1) ?? []),
    );
    return trendByRun(recent, idle);
  }
}
