import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { judgedFields } from '../../definitions/bind/check-fields.js';
import type { Task } from '../../definitions/config.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { selectable } from '../../definitions/select-tasks.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { originOf } from '../../fields/bindings.js';
import { looseName } from '../../fields/columns.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CheckDayRepository } from '../../monitor/results/check-day.repository.js';
import { movers } from '../../monitor/results/comparison.js';
import type { Span } from '../../monitor/results/dto.js';
import { explained, slicedBy } from '../../monitor/results/improvement.js';
import { TaskDayRepository } from '../../monitor/results/task-day.repository.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { CatalogueRepository } from '../../monitor/tasks/catalogue.repository.js';
import { ViolationRepository } from '../../monitor/violations/violation.repository.js';
import { valuesOfType } from '../../options/registry.js';
import { placeholdersIn, wordsIn } from '../../sql/placeholders.js';
import { memoized, sum } from '../../support/collections.js';
import { InvalidInput, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { leadingZone, periodOf } from '../shell/period.js';
import type { ImprovementQuery, Improvement } from './dto.js';

const USUAL_DAYS = 30;
const LONGEST_SPAN = 3660;
const LISTED = 6;
const REVERSED = 'A period must not end before it starts.';

@Injectable()
export class ImprovementQueries {
  constructor(
    private readonly checkDays: CheckDayRepository,
    private readonly taskDays: TaskDayRepository,
    private readonly incidents: IncidentRepository,
    private readonly violations: ViolationRepository,
    private readonly catalogue: CatalogueRepository,
    private readonly clock: Clock,
  ) {}

  async report(query: ImprovementQuery, { config, tasks: all, access }: ConfigSnapshot): Promise<Improvement> {
    const { before, after } = this.spansOf(query, leadingZone(config, this.clock.now()));
    const { owner, task } = query;
    const isChosen = (name: string, taskOwner?: string | null): boolean =>
      (!task || name === task) && (!owner || taskOwner === owner);
    const tasks = [...all.values()].filter((one) =>
      [undefined, ...selectable(one.task).owners].some((name) => isChosen(one.task.name, name)),
    );
    const ids = tasks.map(({ id }) => id);
    const whole = {
      from: before.from < after.from ? before.from : after.from,
      to: before.to > after.to ? before.to : after.to,
    };
    const [compared, days, timeToFix, uncovered] = await Promise.all([
      this.checkDays.compare(before, after, config.timezone, access.seen),
      this.taskDays.trend(ids, whole),
      this.timeToFix(after, ids, config.timezone),
      this.uncovered(tasks),
    ]);

    const rules = compared.filter((rule) => isChosen(rule.task, rule.owner));
    const failing = rules.flatMap(({ task, rule, failed, isRetired }) =>
      failed && !isRetired ? { task, rule, failed } : [],
    );
    const worst = failing.toSorted((a, b) => b.failed - a.failed).slice(0, LISTED);
    const total = sum(failing.map(({ failed }) => failed));
    const { target } = config.root;
    return {
      ...{ before, after, timeToFix, uncovered, ...movers(rules, LISTED) },
      target: target === undefined ? undefined : Number(target),
      overall: explained('all', rules),
      trend: days.scores,
      flow: days.flow.filter(({ day }) => day >= after.from && day <= after.to),
      by: {
        dimension: slicedBy(rules, ({ dimension }) => [dimension]),
        owner: slicedBy(rules, (rule) => [rule.owner ?? 'no owner']),
        task: slicedBy(rules, (rule) => [rule.task]),
        field: slicedBy(rules, (rule) => {
          const judged = config.tasks.get(rule.task);
          return (judged && fieldsOf(judged).byRule.get(rule.rule)) ?? [];
        }),
      },
      concentration: worst.map((rule) => ({ ...rule, share: (100 * rule.failed) / total })),
    };
  }

  /** By default, the last thirty days against the thirty before. */
  private spansOf(query: ImprovementQuery, zone: string): { before: Span; after: Span } {
    const day = (text: string | undefined, fallback: number): number => (text ? dayNumber(text) : fallback);
    const to = day(query.to, dayNumber(periodOf({}, this.clock.now(), zone).to));
    const from = day(query.from, to - USUAL_DAYS + 1);
    const beforeTo = day(query.beforeTo, from - 1);
    const beforeFrom = day(query.beforeFrom, beforeTo - (to - from));
    if (from > to) throw new InvalidInput('to', REVERSED);
    if (beforeFrom > beforeTo) throw new InvalidInput(query.beforeTo ? 'beforeTo' : 'beforeFrom', REVERSED);
    if (Math.max(to, beforeTo) - Math.min(from, beforeFrom) > LONGEST_SPAN)
      throw new UserError('Both periods must lie within ten years.');
    return { before: { from: dayOf(beforeFrom), to: dayOf(beforeTo) }, after: { from: dayOf(from), to: dayOf(to) } };
  }

  private async timeToFix({ from, to }: Span, taskIds: number[], zone: string): Promise<Improvement['timeToFix']> {
    const start = DateTime.fromISO(from, { zone }).toJSDate();
    const end = DateTime.fromISO(to, { zone }).endOf('day').toJSDate();
    const { median, count } = await this.incidents.timeToResolve(taskIds, start, end);
    const rows = await this.violations.medianTimeToFix(taskIds, start, end);
    return { incidents: median, incidentCount: count, rows };
  }

  private async uncovered(tasks: RegisteredTask[]): Promise<Improvement['uncovered']> {
    const entries = await this.catalogue.ofSources(tasks.map(({ task }) => task.options.source));
    const tables = new Map(entries.map(({ source, name, columns }) => [`${source}\0${name}`, columns]));
    return tasks.flatMap((one) => {
      const { name, options } = one.task;
      const all = tables.get(`${options.source}\0${options.table}`) ?? [];
      const columns = all.filter((column) => !fieldsOf(one.task).columns.has(looseName(column)));
      return columns.length ? { task: name, columns } : [];
    });
  }
}

const fieldsOf = memoized((task: Task): { byRule: Map<string, string[]>; columns: Set<string> } => {
  const byRule = new Map(task.checks.map((check) => [check.name, judgedFields(check, task)]));
  const columns = task.checks.flatMap((check) => {
    const bindings = (byRule.get(check.name) ?? []).map((field) =>
      originOf(field, { ...task.options.bind, ...check.bind }),
    );
    const sql = [...bindings.map((binding) => binding.sql), ...valuesOfType(check.options, 'sql')].join(' ');
    const fields = placeholdersIn(sql).map(({ name }) => looseName(name));
    return [...bindings.map(({ column = '' }) => looseName(column)), ...wordsIn(sql), ...fields];
  });
  return { byRule, columns: new Set(columns) };
});
