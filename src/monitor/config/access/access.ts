import { otherTablesOf } from '../../../definitions/bind/dated.js';
import type { Config } from '../../../definitions/config.js';
import type { Fence } from '../../../definitions/fence/claim.js';
import { fenceOf, isFencedByName } from '../../../definitions/fence/fence.js';
import { OtherTeams, type Sight } from '../../../events/incidents/sight.js';
import { WHOLE_STORE, type Scope } from '../../../store/scope.js';
import { groupBy } from '../../../support/collections.js';
import { NotFound } from '../../../support/errors.js';
import { DefinitionAccess } from './definition-access.js';
import type { GuardedAction } from './guarded-actions.js';
import { useOfNamed, type Guards } from './guards.js';
import { Policy, useOf, type Level, type Use } from './policy.js';

/** What one visitor may see and change, whatever their role. Unless it `isLimited`, that is everything. */
export class Access implements Sight {
  readonly isLimited: boolean;
  /** Whether some owner is private to others than them. */
  readonly hidesAny: boolean;
  readonly seen: Scope;
  readonly own: Scope;
  readonly whollyOwn: Scope;
  /** For what they read and nobody stores. */
  readonly fence?: Fence;
  readonly definitions: DefinitionAccess;
  private readonly policy: Policy;
  private readonly tasks = new Map<number, Level>();
  private readonly checks = new Map<number, Level>();
  private readonly actions = new Map<string, Level>();

  constructor(
    private readonly guards: Guards,
    config: Config,
    groups: readonly string[],
  ) {
    this.policy = new Policy(guards.teams, groups);
    const levels = [...guards.teams.keys()].map((owner) => this.ofOwners(owner));
    this.isLimited = levels.some((level) => level !== 'full');
    this.hidesAny = levels.includes('none');
    this.fence = fenceOf(guards, (owner) => this.ofOwners(owner) === 'full');
    this.definitions = new DefinitionAccess(guards, this.policy, this.hidesAny);
    this.seen = this.own = this.whollyOwn = WHOLE_STORE;
    if (!this.isLimited) return;

    for (const task of guards.tasks) {
      this.tasks.set(task.id, this.policy.levelOf(task.use));
      for (const { id, use } of task.checks) this.checks.set(id, this.policy.levelOf(use));
    }
    for (const [name, action] of guards.actions) this.actions.set(name, this.levelOfAction(action));
    const sources = this.levelsOfSources(config);
    if (this.hidesAny) this.seen = this.scopeOf((level) => level !== 'none', sources);
    this.own = this.scopeOf((level) => level === 'full', sources);
    const whole = guards.tasks.filter(
      ({ id, checks }) =>
        this.ofTask(id) === 'full' && checks.every((check) => check.isRetired || this.ofCheck(check.id) === 'full'),
    );
    this.whollyOwn = { ...this.own, tasks: whole.map(({ id }) => id) };
  }

  ofOwners(...owners: unknown[]): Level {
    return this.policy.levelOf(useOf(...owners));
  }

  ofUses(uses: Use[]): Level {
    return this.policy.levelAmong(uses);
  }

  ofTask(id: number): Level {
    return this.tasks.get(id) ?? this.ofUnknown;
  }

  ofCheck(id: number): Level {
    return this.checks.get(id) ?? this.ofUnknown;
  }

  /** With `full`, they may have something of theirs fire it. */
  ofAction(name: string): Level {
    return this.actions.get(name) ?? 'full';
  }

  mayName(task: string, rule?: string): boolean {
    const use = useOfNamed(this.guards, task, rule);
    return (use ? this.policy.levelOf(use) : this.ofUnknown) !== 'none';
  }

  /** As far as its name can tell. */
  mayRead(source: string, table: string): boolean {
    return !isFencedByName(this.fence, { source, table });
  }

  /** For what has come since the snapshot, and may be anyone's. */
  private get ofUnknown(): Level {
    return this.hidesAny ? 'none' : this.isLimited ? 'figures' : 'full';
  }

  private levelOfAction({ uses, starts }: GuardedAction): Level {
    const ofStarted = starts === undefined ? 'full' : this.definitions.ofNamed({ section: 'tasks', name: starts });
    if (ofStarted === 'none' || this.ofUses(uses) === 'none') return 'none';
    return ofStarted === 'full' && uses.some((use) => this.policy.levelOf(use) === 'full') ? 'full' : 'figures';
  }

  /** An outage is about the tasks that read the source, or else about those that once did. */
  private levelsOfSources({ tasks }: Config): Map<string, Level> {
    const current = [...tasks.values()].flatMap(({ options, checks }) => [
      { source: options.source, use: useOf(options.owner) },
      ...checks.flatMap((check) =>
        otherTablesOf(check).map(({ source = options.source }) => ({
          source,
          use: useOf(options.owner, check.options.owner),
        })),
      ),
    ]);
    const bySource = [this.guards.tasks, current].flatMap((all) => [
      ...groupBy<(typeof current)[number], string>(all, ({ source }) => source),
    ]);
    return new Map(bySource.map(([source, readers]) => [source, this.ofUses(readers.map(({ use }) => use))]));
  }

  private scopeOf(isEnough: (level: Level) => boolean, sources: Map<string, Level>): Scope {
    const barred = <K>(levels: Map<K, Level>): K[] =>
      [...levels].flatMap(([key, level]) => (isEnough(level) ? [] : [key]));
    const tasks = this.guards.tasks.filter(({ id }) => isEnough(this.ofTask(id)));
    return {
      tasks: tasks.map(({ id }) => id),
      barredChecks: tasks.flatMap(({ checks }) => checks.flatMap(({ id }) => (isEnough(this.ofCheck(id)) ? [] : id))),
      barredSources: barred(sources),
      barredActions: barred(this.actions),
    };
  }
}

/** Throws unless the level is `full`. What is hidden gets the answer of what never was. */
export function requireFull(level: Level, whenMissing: string): void {
  if (level !== 'full') throw level === 'none' ? new NotFound(whenMissing) : new OtherTeams();
}
