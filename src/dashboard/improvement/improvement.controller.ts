import { Controller, Get, Query, type StreamableFile } from '@nestjs/common';
import { Snapshot } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { Explained } from '../../monitor/results/dto.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { sum } from '../../support/collections.js';
import { csvLines } from '../../support/csv.js';
import { percent } from '../../support/wording.js';
import type { ChartSpec } from '../shell/chart-spec.js';
import { download, Page } from '../shell/reply.js';
import { dailyChart, scoreChart } from '../shell/score-card.js';
import { choicesOf } from '../tasks/chosen.js';
import { type Improvement, ImprovementQuery } from './dto.js';
import { ImprovementQueries } from './improvement.queries.js';

const SLICES_SHOWN = 12;

function headlineOf({ after, fromData }: Explained): { status: string; sentence: string } {
  if (after === null) return { status: 'new', sentence: 'No rule was judged in this period.' };
  if (fromData === null)
    return { status: 'new', sentence: `The score is ${percent(after)}, with nothing yet to compare it with.` };
  const points = `${Math.abs(fromData).toFixed(2)} points`;
  if (Math.abs(fromData) < 0.005)
    return { status: 'skip', sentence: `The data is as good as it was, at ${percent(after)}.` };
  return fromData > 0
    ? { status: 'pass', sentence: `The data has improved by ${points}.` }
    : { status: 'fail', sentence: `The data has got worse by ${points}.` };
}

function flowChart(flow: Improvement['flow']): ChartSpec {
  // A day's bars spread over the gap to the next day that has any, so none is left out.
  const byDay = new Map(flow.map((one) => [dayNumber(one.day), one]));
  const [first, last] = [Math.min(...byDay.keys()), Math.max(...byDay.keys())];
  const days = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const bars = (label: string, key: 'new' | 'fixed', tone: 'fail' | 'pass'): ChartSpec['series'][number] => ({
    label,
    tone,
    style: 'bar',
    points: days.map((day) => ({ x: Date.parse(dayOf(day)), y: byDay.get(day)?.[key] ?? 0 })),
  });
  return { ...dailyChart('rows', [bars('New', 'new', 'fail'), bars('Fixed', 'fixed', 'pass')]), floor: 0 };
}

@Controller('improvement')
export class ImprovementController {
  constructor(private readonly improvement: ImprovementQueries) {}

  @Get()
  async show(@Query() query: ImprovementQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Page> {
    const report = await this.improvement.report(query, snapshot);
    const { overall, trend, target, by, flow, before, after, uncovered } = report;
    const tasks = [...snapshot.config.tasks.values()];
    const moved = { new: sum(flow.map((day) => day.new)), fixed: sum(flow.map(({ fixed }) => fixed)) };
    return new Page(new URL('improvement.hbs', import.meta.url), 'Improvement', {
      ...report,
      headline: headlineOf(overall),
      overlaps: before.from <= after.to && after.from <= before.to,
      unchecked: trend.find(({ day }) => day === after.to)?.unchecked,
      chart: trend.some(({ score }) => score !== null) && {
        ...scoreChart(trend, target),
        marks: [{ x: Date.parse(after.from), label: 'this period', tone: 'muted' }],
      },
      slices: Object.entries(by).map(([what, all]) => ({
        what,
        rows: all.slice(0, SLICES_SHOWN),
        more: Math.max(0, all.length - SLICES_SHOWN),
      })),
      moved,
      flowChart: moved.new + moved.fixed > 0 && flowChart(flow),
      uncovered: uncovered.slice(0, SLICES_SHOWN),
      moreUncovered: Math.max(0, uncovered.length - SLICES_SHOWN),
      taskNames: tasks.map(({ name }) => name),
      owners: choicesOf(snapshot).owners,
    });
  }

  @Get('export.csv')
  async csv(@Query() query: ImprovementQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<StreamableFile> {
    const { overall, by, before, after } = await this.improvement.report(query, snapshot);
    const figure = (value: number | null): string => (value === null ? '' : String(Math.trunc(value * 1e4) / 1e4));
    const figures = (one: Explained): string[] =>
      [one.before, one.after, one.change, one.fromData, one.fromAccepting, one.fromRules].map(figure);
    const rows = Object.entries({ all: [overall], ...by }).flatMap(([what, slices]) =>
      slices.map((one) => [what, one.name, ...figures(one), one.rules]),
    );
    const scores = [before, after].map(({ from, to }) => `score ${from} to ${to}`);
    const header = ['by', 'name', ...scores, 'change', 'from_data', 'from_accepting', 'from_rules', 'rules'];
    return download('improvement.csv', 'text/csv', [csvLines([header, ...rows])]);
  }
}
