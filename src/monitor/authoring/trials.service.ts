import { Injectable } from '@nestjs/common';
import { bindTask } from '../../definitions/bind/bind-task.js';
import { readLibrary } from '../../definitions/bind/library.js';
import { expandTables, listTables, narrowedTo } from '../../definitions/bind/tables.js';
import type { Task } from '../../definitions/config.js';
import type { Section } from '../../definitions/options.js';
import { evaluate } from '../../engine/evaluate.js';
import { previewPlan } from '../../engine/explain.js';
import { NO_HISTORY } from '../../engine/history.js';
import { replay, type Recorded } from '../../engine/judge/replay.js';
import type { Result } from '../../engine/result.js';
import { OtherTeams } from '../../events/incidents/sight.js';
import { withSources, type OpenSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { UserError } from '../../support/errors.js';
import type { Status } from '../../support/status.js';
import { Clock, MINUTE } from '../../support/time.js';
import { storedBaselines } from '../baselines/stored-baselines.js';
import { isLeftOut } from '../config/access/fences.js';
import { useOf } from '../config/access/policy.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { ResultRepository } from '../results/result.repository.js';
import { StoredHistory } from '../runs/stored-history.js';
import { DefinitionEditsService, type Draft } from './definition-edits.service.js';
import { DefinitionsService, type Author } from './definitions.service.js';

const TIME_LIMIT = '1m';
const RESULTS_REPLAYED = 90;

export interface Trial {
  task: string;
  results: Result[];
  /** For each rule with a history: what its past results were, and what they would have been. */
  replays: { rule: string; results: (Recorded & { would: Status })[] }[];
}

/** The store knows a rule that is being renamed by its name so far. */
const withFormerName = (draft: Draft): Draft =>
  draft.section === 'rules' && draft.was && draft.was !== draft.name
    ? { ...draft, body: { ...(draft.body as Section), was: draft.was } }
    : draft;

/** Runs a definition before it is saved. Nothing is recorded, and nobody is told. */
@Injectable()
export class TrialsService {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly edits: DefinitionEditsService,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** A rule or rule set is tried on the task `on`. */
  async try({ mask, tasks, access }: ConfigSnapshot, draft: Draft, on: string, author: Author): Promise<Trial> {
    const previewed = await this.definitions.preview(
      await this.edits.changesToDefinition(withFormerName(draft), author),
      author,
    );
    const isTask = draft.section === 'tasks';
    const { config } = await expandTables(narrowedTo(previewed, [isTask ? draft.name : on]), {}, (source) =>
      listTables(source, previewed, AbortSignal.timeout(MINUTE)),
    );
    const isOffered = (task: Task): boolean =>
      access.ofOwners(task.options.owner) !== 'none' && !isLeftOut(task, access.fence);
    const host = [...config.tasks.values()].find(
      (task) => (isTask ? task.definition === draft.name : task.name === on) && isOffered(task),
    );
    if (!host)
      throw new UserError(isTask ? 'A task that is not enabled cannot be tried.' : 'Choose a task to try it on.');

    const { root, actions } = config;
    const alone = bindTask(
      host.definition,
      { ...(root.tasks[host.definition] as Section), rules: [draft.name], events: [] },
      { root, actions, library: readLibrary(root, []) },
      [],
    );
    const used = host.checks.filter(({ aliases }) => aliases.includes(draft.name));
    const sensitiveColumns = [...host.naming.sensitiveColumns, ...alone.naming.sensitiveColumns];
    const tried = used.length ? { ...host, checks: used } : { ...host, checks: alone.checks, metrics: alone.metrics };
    const naming = { ...(used.length ? host : alone).naming, sensitiveColumns };
    const task: Task = { ...(isTask ? host : { ...tried, naming }), origin: 'dashboard', fence: access.fence };
    if (
      access.ofUses([undefined, ...task.checks].map((check) => useOf(host.options.owner, check?.options.owner))) !==
      'full'
    )
      throw new OtherTeams();

    const [now, registered] = [this.clock.now(), tasks.get(host.name)];
    const stored = registered && new StoredHistory(this.store.db, { ...registered, task }, now);
    const history = stored
      ? {
          results: stored.results.bind(stored),
          attendance: stored.attendance.bind(stored),
          distinctions: stored.distinctions.bind(stored),
        }
      : NO_HISTORY;
    const baselinesOf = stored && storedBaselines(this.store, task, stored, mask);
    return withSources(config.sources, { timeout: TIME_LIMIT }, async (sources) => {
      const [evaluation] = await evaluate(task, { sources, now, mask, history, baselinesOf, samples: true });
      const replays =
        isTask || !stored || evaluation?.status === 'error' ? [] : await this.replays(task, stored, sources, now);
      return { task: task.name, results: evaluation?.results ?? [], replays };
    });
  }

  private async replays(task: Task, stored: StoredHistory, sources: OpenSources, now: Date): Promise<Trial['replays']> {
    const replays: Trial['replays'] = [];
    for (const { check, plan } of (await previewPlan(task, { sources, now })).checks) {
      const recorded = await new ResultRepository(this.store.db).measured(await stored.lineageOf(check), 400);
      const results =
        plan.ok && recorded.length ? replay(check, plan.value, recorded.reverse(), task.timezone) : undefined;
      if (results)
        replays.push({ rule: check.name, results: results.sort((a, b) => +a.at - +b.at).slice(-RESULTS_REPLAYED) });
    }
    return replays;
  }
}
