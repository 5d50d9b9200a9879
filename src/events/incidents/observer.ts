import type { EventType, Outcome } from '../../actions/notice.js';
import { BLANK, BUILT_INS } from '../../engine/judge/built-in.js';
import type { Evaluation, Result } from '../../engine/result.js';
import type { RegisteredTask } from '../../monitor/config/register.js';
import type { Row } from '../../sources/source.js';
import { groupBy } from '../../support/collections.js';
import { rulePath } from '../../support/links.js';
import { milliseconds } from '../../support/time.js';
import { grouped } from '../../support/wording.js';
import type { Incident, Silence } from '../entities.js';
import type { IncidentBook, Subject } from './incident-book.js';
import type { Announcement } from './route.js';
import type { Policy } from './step.js';

export interface RunContext {
  registered: RegisteredTask;
  baseUrl: string;
  startedAt: Date;
}

const KEYS_TOLD = 5;

/** Shows one run's results to the incidents, and gathers what there is to tell. */
export class Observer {
  readonly announcements: (Announcement & { incident: Incident })[] = [];
  readonly outcomes: Outcome[] = [];
  private readonly policy: Policy;

  constructor(
    private readonly book: IncidentBook,
    private readonly occasion: RunContext,
    private readonly silences: Silence[],
  ) {
    const { openAfter, remindAfter } = occasion.registered.task.options;
    this.policy = { openAfter, remindAfter: milliseconds(remindAfter) };
  }

  /** Returns the evaluation, with a passing result for each built-in check that has recovered. */
  observe(evaluation: Evaluation): Evaluation {
    const recovered = Object.values(BUILT_INS)
      .filter(({ rule }) => evaluation.cleared.includes(rule) && this.book.find(this.subjectOf(rule)))
      .map((identity): Result => ({
        ...identity,
        ...BLANK,
        status: 'pass',
        message: 'The data is there and readable again',
      }));
    const results = [...evaluation.results, ...recovered];
    this.outcomes.push(...results.map((result) => this.outcomeOf(result, evaluation)));

    for (const [rule, groups] of groupBy(
      results.filter(({ unreachable }) => !unreachable),
      (result) => result.rule,
    )) {
      for (const result of groups) this.see(result, evaluation);
      if (groups.some(({ status, group }) => group !== null || (status !== 'error' && status !== 'skip')))
        this.closeVanished(rule, groups, evaluation);
    }
    this.observeSources(evaluation);
    return { ...evaluation, results };
  }

  private see(result: Result, evaluation: Evaluation): void {
    const { rule, group, status, message, violations } = result;
    const sighting = {
      status,
      message,
      hasNewViolations: !!violations?.new,
      silenced: this.isSilenced(this.subjectOf(rule)),
    };
    const { incident, event } = this.book.see(this.subjectOf(rule, group), sighting, this.policy);
    if (incident && event) this.announce(incident, event, this.outcomeOf(result, evaluation), [rule], result);
  }

  /** A rule with groups reports an error without one. That incident ends when groups come back. */
  private closeVanished(rule: string, groups: Result[], evaluation: Evaluation): void {
    const labels = new Set(groups.map(({ group }) => group ?? ''));
    for (const incident of this.book
      .all()
      .filter(({ checkId, label }) => checkId === this.subjectOf(rule).checkId && !labels.has(label))) {
      if (incident.label || incident.status !== 'error') this.book.retire(incident, 'The group no longer has any rows');
      else
        this.see(
          {
            ...(groups[0] as Result),
            ...BLANK,
            sample: undefined,
            status: 'pass',
            message: 'The rule can be checked again',
          },
          evaluation,
        );
    }
  }

  private observeSources(evaluation: Evaluation): void {
    const outcomeFor = (source: string, status: 'error' | 'pass', message: string): Outcome => ({
      ...this.outcomeOf(
        { ...BLANK, rule: `source ${source}`, kind: 'source', dimension: 'timeliness', status, message },
        evaluation,
      ),
      link: `${this.occasion.baseUrl}/`,
    });
    for (const [source = '', stopped] of groupBy(
      evaluation.results.filter(({ unreachable }) => unreachable),
      ({ unreachable }) => unreachable,
    )) {
      const message = stopped[0]?.message ?? '';
      const subject = { checkId: null, source, label: '' };
      const silenced = this.isSilenced(subject);
      const { incident, event } = this.book.see(subject, { status: 'error', message, silenced }, this.policy);
      // This task's actions may not have heard of it yet, even if others have.
      if (incident?.toldAt && !silenced)
        this.announce(
          incident,
          event ?? 'error',
          outcomeFor(source, 'error', message),
          stopped.map(({ rule }) => rule),
        );
    }
    for (const source of evaluation.reached) {
      const subject = { checkId: null, source, label: '' };
      // A long run may have reached the source before it went away.
      if ((this.book.find(subject)?.seenAt ?? 0) > this.occasion.startedAt) continue;
      const message = `Source "${source}" can be reached again`;
      const { incident, event } = this.book.see(subject, { status: 'pass', message }, this.policy);
      if (incident && event) this.announce(incident, event, outcomeFor(source, 'pass', message), []);
    }
  }

  private announce(incident: Incident, event: EventType, outcome: Outcome, checks: string[], result?: Result): void {
    const { keyNames = [], rows = [] } = result?.sample ?? {};
    const shown =
      event === 'newViolations'
        ? (result?.newKeys ?? []).map((key) => JSON.parse(key) as Row)
        : rows.map(({ key }) => key);
    const keys = keyNames.length
      ? shown
          .slice(0, KEYS_TOLD)
          .map((key) => keyNames.map((name, index) => `${name} ${key[index] ?? '(missing)'}`).join(', '))
      : [];
    const { new: added = 0, fixed = 0 } = result?.violations ?? {};
    const note =
      event === 'newViolations' ? `${grouped(added)} new and ${grouped(fixed)} fixed since the run before.` : undefined;
    const { description } =
      this.occasion.registered.task.checks.find(({ name }) => name === outcome.rule)?.options ?? {};
    const since = (incident.openedAt ?? incident.seenAt).toISOString();
    this.announcements.push({
      event: { event, ...outcome, incident: incident.id, since, description, keys, note },
      checks,
      told: incident.told,
      isShared: incident.source !== null,
      incident,
    });
  }

  private isSilenced({ checkId, source }: Subject): boolean {
    return this.silences.some(
      (silence) =>
        silence.taskId === this.occasion.registered.id ||
        (checkId ? silence.checkId === checkId : silence.source === source),
    );
  }

  private subjectOf(rule: string, group: string | null = null): { checkId: number; source: null; label: string } {
    return { checkId: this.occasion.registered.checks.get(rule)?.id ?? 0, source: null, label: group ?? '' };
  }

  private outcomeOf(
    { rule, group, kind, dimension, status, checked, failed, value, message }: Result,
    { task, window }: Evaluation,
  ): Outcome {
    const { registered, baseUrl, startedAt } = this.occasion;
    const version = registered.checks.get(rule)?.version ?? 0;
    const link = baseUrl + rulePath(task, rule, group);
    return {
      task,
      rule,
      group,
      kind,
      dimension,
      version,
      status,
      checked,
      failed,
      value,
      message,
      window,
      ranAt: startedAt.toISOString(),
      link,
    };
  }
}
