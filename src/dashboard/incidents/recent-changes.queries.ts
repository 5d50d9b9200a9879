import { Injectable } from '@nestjs/common';
import { fieldsOfCheck } from '../../definitions/bind/check-fields.js';
import type { Task, VersionedSection } from '../../definitions/config.js';
import { dependenciesOf } from '../../definitions/dependencies.js';
import type { Named } from '../../definitions/edit/references.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { IncidentRow } from '../../events/incidents/dto.js';
import { DefinitionVersionRepository } from '../../monitor/config/definition-version.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { Run } from '../../monitor/runs/entities.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { valuesOfType } from '../../options/registry.js';
import { inTurn } from '../../support/collections.js';
import { taskPath } from '../../support/links.js';
import type { Status } from '../../support/status.js';
import { DAY } from '../../support/time.js';
import { listed } from '../../support/wording.js';

interface RecentChange {
  at: Date;
  kind: 'Columns' | 'Edit' | 'Upstream run';
  text: string;
  link: string;
  status?: Status | null;
}

const RUNS_READ = 200;
const TASKS_READ = 20;

/** What has happened shortly before an incident, and may explain it. */
@Injectable()
export class RecentChanges {
  constructor(
    private readonly runs: RunRepository,
    private readonly versions: DefinitionVersionRepository,
  ) {}

  /** Since the last run before the trouble, or for a day if that is longer. The newest is first. */
  async before(
    { openedAt, rule }: IncidentRow,
    { id, task }: RegisteredTask,
    { config, tasks }: ConfigSnapshot,
  ): Promise<RecentChange[]> {
    const own = await this.runs.lastBefore(id, openedAt, RUNS_READ);
    const since = new Date(Math.min(+openedAt - DAY, +(own[task.options.openAfter]?.startedAt ?? openedAt)));
    const ofColumns = (name: string, runs: Run[]): RecentChange[] =>
      runs.flatMap(({ startedAt: at, columnChanges }) =>
        at && at > since && columnChanges
          ? { at, kind: 'Columns', text: `In ${name}, ${listed(columnChanges, 10)}`, link: taskPath(name) }
          : [],
      );
    const above = dependenciesOf(config)
      .allOf(task.name, 'upstream')
      .slice(0, TASKS_READ)
      .flatMap((name) => tasks.get(name) ?? []);
    const upstream = await inTurn(above, async ({ id: taskId, task: { name } }): Promise<RecentChange[]> => {
      const runs = await this.runs.lastBefore(taskId, openedAt, RUNS_READ);
      const { startedAt: at, status } = runs[0] ?? {};
      return at
        ? [{ at, kind: 'Upstream run', text: name, status, link: taskPath(name) }, ...ofColumns(name, runs)]
        : [];
    });
    const edits = (await this.versions.editsOf(definitionsBehind(task, rule), since, openedAt)).map(
      ({ section, name, origin, author, createdAt }): RecentChange => ({
        at: createdAt,
        kind: 'Edit',
        text: `${name} was changed ${origin === 'file' ? 'in the config files' : `by ${author}`}`,
        link: `/definitions/changes?${new URLSearchParams({ section, name }).toString()}`,
      }),
    );
    return [...ofColumns(task.name, own), ...edits, ...upstream.flat()].sort((a, b) => +b.at - +a.at);
  }
}

function definitionsBehind(task: Task, rule: string | null): Named[] {
  const check = task.checks.find(({ name }) => name === rule);
  const named = (section: VersionedSection, names: unknown[]): Named[] =>
    names.map((name) => ({ section, name: String(name) }));
  const ofTask = named('tasks', [task.definition]);
  if (!check) return ofTask;
  return [
    ...ofTask,
    ...(['rules', 'ruleSets', 'fieldSets'] as const).flatMap((section) => named(section, check.definitions)),
    ...named('fields', fieldsOfCheck(check, task)),
    ...named('metrics', valuesOfType(check.options, 'metric')),
  ];
}
