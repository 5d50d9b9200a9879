import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { DateTime } from 'luxon';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { hasDatedTable } from '../../definitions/bind/dated.js';
import type { Config } from '../../definitions/config.js';
import type { Named } from '../../definitions/edit/references.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { wholeRulesOf } from '../../engine/plan/whole-rules.js';
import { IncidentsService } from '../../events/incidents/incidents.service.js';
import { Access } from '../../monitor/config/access/access.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { StoredResult } from '../../monitor/results/entities.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { SampleRepository } from '../../monitor/results/sample.repository.js';
import { zoneOfScores } from '../../monitor/results/save-scores.js';
import { CheckVersionRepository } from '../../monitor/tasks/check-version.repository.js';
import { CheckRepository } from '../../monitor/tasks/check.repository.js';
import type { StoredCheck } from '../../monitor/tasks/entities.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { RULE_KINDS } from '../../rules/index.js';
import { distinctBy } from '../../support/collections.js';
import { NotFound } from '../../support/errors.js';
import { rulePath } from '../../support/links.js';
import { isFault, isTrouble, worstFirst } from '../../support/status.js';
import { Clock } from '../../support/time.js';
import { periodOf } from '../shell/period.js';
import { localPath, Page, Redirect } from '../shell/reply.js';
import { asSeenBy, seesRows } from '../tasks/as-seen-by.js';
import { TaskQueries } from '../tasks/tasks.queries.js';
import { RuleQuery, ExpectedForm } from './dto.js';
import { ExpectedMarks } from './expected-marks.js';
import { historyChart, MOST_POINTS } from './history.js';
import { writtenRule } from './written-rule.js';

const RESULTS_LISTED = 10;

@Controller('tasks/:task/rules/:rule')
export class RuleController {
  constructor(
    private readonly storedTasks: TaskRepository,
    private readonly checks: CheckRepository,
    private readonly versions: CheckVersionRepository,
    private readonly samples: SampleRepository,
    private readonly incidents: IncidentsService,
    private readonly tasks: TaskQueries,
    private readonly results: ResultRepository,
    private readonly marks: ExpectedMarks,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  @Get()
  async show(
    @Param('task') task: string,
    @Param('rule') rule: string,
    @Query() query: RuleQuery,
    @Snapshot() snapshot: ConfigSnapshot,
    @Who() visitor: Visitor,
  ): Promise<Page> {
    const registered = snapshot.tasks.get(task);
    const timezone = registered ? zoneOfScores(registered.task, snapshot.config.timezone) : snapshot.config.timezone;
    const { access } = snapshot;
    const check = await this.find(task, rule, access);
    const isOthers = access.ofCheck(check.id) !== 'full';
    // The last run has checked every window that is still in trouble.
    const troubled = (await this.results.current(check.taskId, check.id)).filter(({ status }) => isTrouble(status));
    const newest = await this.results.latestGroups(check.id);
    const groups = distinctBy([...troubled.toReversed().sort(worstFirst), ...newest], (result) => result.label);
    const label = query.group ?? groups.toSorted(worstFirst)[0]?.label ?? '';
    const latest = groups.find((result) => result.label === label) ?? groups.find((result) => !result.label);
    const { from, periods } = periodOf(query, this.clock.now(), timezone);
    const history = await this.results.series(
      check.id,
      label,
      DateTime.fromISO(from, { zone: timezone }).toJSDate(),
      MOST_POINTS,
    );
    const incidents = (await this.incidents.search({ checkId: check.id, within: access.seen })).filter(
      (incident) => !incident.label || incident.label === label,
    );
    const versions = await this.versions.findBy({ checkId: check.id });
    const sample = seesRows(visitor, access, check.id)
      ? await this.samples.findOneBy({ checkId: check.id, label })
      : undefined;
    const kind = RULE_KINDS.find(({ name }) => name === check.kind);
    const isOfWindows = !!registered && !wholeRulesOf(registered.task, hasDatedTable(registered.task)).has(rule);
    const chart = historyChart(history, { versions, incidents }, kind?.unit, timezone);

    return new Page(new URL('rule.hbs', import.meta.url), `${rule} · ${task}`, {
      task,
      isOthers,
      check: isOthers ? { ...check, sql: null } : check,
      summary: check.spec.rule?.description ?? kind?.summary,
      // Its places count the entries that are hidden too.
      written: kind && writtenRule(registered?.task, check, this.configs.current),
      listsRows: kind?.family === 'row',
      label,
      groups: groups.filter((result) => result.label).sort(worstFirst),
      latest: latest && asSeenBy(visitor, access, latest, registered?.task),
      status: await this.statusOf(registered, check, latest),
      openIncident: incidents.find(({ closedAt }) => !closedAt),
      chart,
      isCut: history.length === MOST_POINTS && MOST_POINTS,
      periods,
      // Older failures stay within reach where they can be marked as expected.
      recent: history
        .map((result) => ({
          ...result,
          canBeExpected: !!(
            kind?.remembers ||
            kind?.keepsRows ||
            result.detail.isAbsent ||
            (result.windowStart && isOfWindows)
          ),
        }))
        .filter(
          ({ status, canBeExpected, detail }, index) =>
            index >= history.length - RESULTS_LISTED || (canBeExpected && isFault(detail.excused ?? status)),
        )
        .slice(-5 * RESULTS_LISTED)
        .reverse(),
      incidents: incidents.slice(0, RESULTS_LISTED),
      agreement: latest?.detail.agreement && agreementTable(latest.detail.agreement),
      sample: sample?.sample,
      definedAt: this.definedAt(snapshot.config, task, rule),
    });
  }

  @Post('expected')
  @Needs('steward')
  async markExpected(
    @Param('task') task: string,
    @Param('rule') rule: string,
    @Body() body: ExpectedForm,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.marks.set(body.result, !body.undo, access);
    return new Redirect(
      localPath(body.back, rulePath(task, rule)),
      body.undo
        ? 'It is no longer marked as expected.'
        : 'Marked as expected. From the next run on, it counts as normal.',
    );
  }

  private definedAt(config: Config, task: string, rule: string): Named | undefined {
    const names = config.tasks.get(task)?.checks.find((check) => check.name === rule)?.definitions ?? [];
    const name = names.findLast((one) => Object.hasOwn(config.root.rules, one));
    return name ? { section: 'rules', name } : undefined;
  }

  /** Retired rules are found too: their history stays. */
  private async find(taskName: string, name: string, access: Access): Promise<StoredCheck> {
    const task = await this.storedTasks.findOneBy({ name: taskName });
    const check = task && (await this.checks.findOneBy({ taskId: task.id, name }));
    if (!check || access.ofCheck(check.id) === 'none')
      throw new NotFound(`The task "${taskName}" has no rule "${name}".`);
    return check;
  }

  private async statusOf(
    registered: RegisteredTask | undefined,
    check: StoredCheck,
    latest?: StoredResult,
  ): Promise<string> {
    if (latest?.status !== 'pass') return latest?.status ?? 'new';
    const isCurrent =
      registered &&
      !check.retired &&
      latest.version === check.version &&
      (await this.tasks.summaries([registered]))[0]?.status !== 'stale';
    return isCurrent ? 'pass' : 'stale';
  }
}

function agreementTable(agreement: Record<string, Record<string, number>>): object {
  const byTable = Object.values(agreement);
  const fields = [...new Set(byTable.flatMap((shares) => Object.keys(shares)))];
  return {
    tables: Object.keys(agreement),
    fields: fields.map((name) => ({ name, shares: byTable.map((shares) => shares[name] ?? null) })),
  };
}
