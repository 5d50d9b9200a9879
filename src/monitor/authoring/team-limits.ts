import { pathInWords } from '../../definitions/bind/build-config.js';
import { otherTablesOf } from '../../definitions/bind/dated.js';
import { FENCED, isFencedByName } from '../../definitions/bind/fence.js';
import { inclusionsOf, isPattern } from '../../definitions/bind/table-patterns.js';
import { VERSIONED_SECTIONS, type Config, type Task, type VersionedSection } from '../../definitions/config.js';
import { SECTION_NOUNS, withReferences } from '../../definitions/edit/references.js';
import { ConfigError } from '../../definitions/load/config-files.js';
import type { Section } from '../../definitions/options.js';
import { OtherTeams } from '../../events/incidents/sight.js';
import { namesOf } from '../../fields/columns.js';
import { BUILT_IN_METRICS } from '../../metrics/metrics.js';
import type { Problem } from '../../options/read.js';
import { distinct, listOf } from '../../support/collections.js';
import { Conflict, Forbidden } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import { Access } from '../config/access/access.js';
import { withHiddenKept } from '../config/access/bodies.js';
import { fenceOfTask } from '../config/access/claims.js';
import { actionOfEvent } from '../config/access/guarded-actions.js';
import type { Guards } from '../config/access/guards.js';
import { keyOfUsed, usesIn, usesOfIdle } from '../config/access/uses.js';
import { DefinitionVersion } from '../config/entities.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { keyOfNamed } from '../config/versions.js';
import type { Change } from './change.js';

export const nameIsTaken = (name: string): string => `"${name}" already exists. Choose another name.`;

const NOUNS_OF_UNKNOWN: Partial<Record<VersionedSection, string>> = {
  rules: 'rule or rule set',
  ruleSets: 'rule or rule set',
};
const NOT_THEIRS =
  'That would change what another team answers for, or give it something: by an "owner" that you are no member of, or by a name that its tasks use. Ask one of its members, or an admin.';
const DOES_NOT_FIT = "does not fit with another team's definitions. Choose another name, or ask an admin.";

/** Holds changes to what their author's groups allow. For an author without limits, it only guards teams' tables. */
export class TeamLimits {
  private readonly access: Access;

  constructor(
    private readonly whole: ConfigSnapshot,
    private readonly seen: ConfigSnapshot,
  ) {
    this.access = seen.access;
  }

  /** `holders` have, or last had, its name so far and its new one. Returns it with what its author could not see. */
  admitted(change: Change, holders: Map<string, DefinitionVersion>): Change {
    if (!this.access.isLimited) return change;
    const { section, name, was = name } = change;
    const holderOf = (one: string): DefinitionVersion | undefined => holders.get(keyOfNamed({ section, name: one }));
    for (const one of distinct([was, name])) {
      const holder = holderOf(one);
      const level = holder ? this.access.definitions.of(holder.identity) : 'full';
      if (level === 'figures' && holder?.body && one === was) throw new OtherTeams();
      if (level !== 'full') throw new Conflict(nameIsTaken(one));
    }
    if (change.body) this.refuseHiddenReferences(change);
    return { ...change, body: withHiddenKept(change, holderOf(was)?.body, this.access) };
  }

  /** The fault of a config, as it would be if nothing were hidden in it. */
  asSeen(error: unknown): unknown {
    if (!(error instanceof ConfigError) || !this.access.hidesAny) return error;
    return configError(error.problems.map((problem) => this.problemAsSeen(problem)));
  }

  /** What only the config with the changes in it can tell. */
  refuseOverreach(changes: Change[], after: Config): void {
    const saved = changes.filter(({ body }) => body);
    if (this.access.isLimited) {
      const uses = usesIn(after.root, after.entries);
      if (saved.some((one) => this.access.ofUses(uses.get(keyOfUsed(one)) ?? usesOfIdle(one, after.root)) !== 'full'))
        throw new Forbidden(NOT_THEIRS);
      const formerNames = new Map(
        saved.filter(({ section }) => section === 'tasks').map(({ name, was = name }) => [name, was]),
      );
      const before = new Map(this.whole.config.entries.map((task) => [task.name, task]));
      for (const task of after.entries.filter(({ origin }) => origin === 'dashboard')) {
        const former = before.get(formerNames.get(task.name) ?? task.name);
        if (formerNames.has(task.name)) this.refuseOthersHistory(task);
        this.refuseOthersChecks(task, former);
        this.refuseOthersActions(task, former, after);
      }
    }
    if (this.whole.guards.claims.length) this.refuseClosedTables(saved, after);
  }

  private refuseHiddenReferences(change: Change): void {
    withReferences(change, (name, sections) => {
      const section = sections.find((one) => this.access.definitions.isHidden({ section: one, name }));
      if (!section) return name;
      const message = this.unknown(NOUNS_OF_UNKNOWN[section] ?? SECTION_NOUNS[section], name);
      const place = change.section === 'tasks' ? [section === 'tasks' ? 'dependsOn' : 'rules'] : [];
      throw configError([{ path: [change.section, change.name, ...place], message }]);
    });
  }

  private unknown(what: string, name: string): string {
    const { tasks, rules, ruleSets, actions, metrics, fieldSets } = this.seen.config.root;
    const choices: Record<string, string[]> = {
      task: Object.keys(tasks),
      'rule or rule set': Object.keys({ ...rules, ...ruleSets }),
      action: Object.keys(actions),
      metric: [...BUILT_IN_METRICS, ...Object.keys(metrics)],
      'field set': Object.keys(fieldSets),
    };
    return `names the unknown ${what} "${name}". ${didYouMean(name, choices[what] ?? [])}`;
  }

  private problemAsSeen({ path, message }: Problem): Problem {
    const isHidden = (name: unknown, sections: readonly unknown[] = VERSIONED_SECTIONS): boolean =>
      VERSIONED_SECTIONS.some(
        (section) => sections.includes(section) && this.access.definitions.isHidden({ section, name: String(name) }),
      );
    if (isHidden(path[1], [path[0]])) return { path: [], message: DOES_NOT_FIT };
    const [, what, name] = /^names the unknown (task|rule or rule set|action|metric) "(.*?)"\. /s.exec(message) ?? [];
    if (what && name !== undefined) return { path, message: isHidden(name) ? DOES_NOT_FIT : this.unknown(what, name) };
    const mentioned = [...message.split('"').filter((_, index) => index % 2), ...message.split(/: | → |\.(?: |$)/)];
    return { path, message: mentioned.some((one) => isHidden(one)) ? DOES_NOT_FIT : message };
  }

  /** A task takes over the stored history of its name, of its `was`, and with `tables` of the names below either. */
  private refuseOthersHistory({ name, options: { was, tables } }: Task): void {
    const others = this.whole.guards.tasks.filter(({ id }) => this.access.ofTask(id) !== 'full');
    const isOthers = (one: string): boolean =>
      others.some((task) => task.name === one || (tables && task.name.startsWith(`${one}.`)));
    if (isOthers(name)) throw new Conflict(nameIsTaken(name));
    if (
      was !== undefined &&
      (isOthers(was) || this.access.definitions.ofNamed({ section: 'tasks', name: was }) !== 'full')
    )
      throw new Conflict(`The name "${was}" is taken, so it cannot stand under "was".`);
  }

  /** So does a rule, within its task. */
  private refuseOthersChecks(task: Task, former?: Task): void {
    const names = distinct([task.name, task.options.was, former?.name]).filter((name) => name !== undefined);
    const stored = this.whole.guards.tasks.filter(
      ({ id, name }) =>
        this.access.ofTask(id) === 'full' &&
        names.some((one) => name === one || (task.options.tables && name.startsWith(`${one}.`))),
    );
    const others = new Set(
      stored.flatMap(({ checks }) => namesOf(checks.filter(({ id }) => this.access.ofCheck(id) !== 'full'))),
    );
    if (!others.size) return;
    const own = task.checks.filter(({ options }) => this.access.ofOwners(options.owner) === 'full');
    const had = new Set(former?.options.enabled ? former.checks.flatMap(({ name, was }) => [name, was]) : []);
    const taken = own
      .flatMap(({ name, was }) => [name, was ?? name])
      .find((name) => others.has(name) && !had.has(name));
    if (taken) throw new Conflict(nameIsTaken(taken));
  }

  /** Those of `defaults` are the config's own choice. */
  private refuseOthersActions({ name, subscriptions }: Task, former: Task | undefined, { root }: Config): void {
    const had = [
      ...namesOf(former?.subscriptions.map(({ action }) => action) ?? []),
      ...listOf(root.defaults.events).map(actionOfEvent),
    ];
    const foreign = subscriptions
      .map(({ action }) => action.name)
      .find((action) => !had.includes(action) && this.access.ofAction(action) !== 'full');
    if (foreign === undefined) return;
    if (this.access.ofAction(foreign) === 'figures')
      throw new Forbidden(`The action "${foreign}" is another team's, or runs one of its tasks.`);
    const isNamed = listOf((root.tasks[name] as Section).events)
      .map(actionOfEvent)
      .includes(foreign);
    throw isNamed
      ? configError([{ path: ['tasks', name, 'events'], message: this.unknown('action', foreign) }])
      : new Forbidden(NOT_THEIRS);
  }

  /** A task that is kept from its table already can still be edited, as to disable it. */
  private refuseClosedTables(saved: Change[], after: Config): void {
    const { guards, config } = this.whole;
    const heirs = new Map(
      saved
        .filter(({ section }) => section === 'tasks')
        .map(({ name, was = name }) => [was, after.entries.find((task) => task.name === name)]),
    );
    const claims = guards.claims.flatMap((claim) => {
      const owner = heirs.has(claim.definition) ? heirs.get(claim.definition)?.options.owner : claim.owner;
      return owner === claim.owner || guards.teams.has(String(owner)) ? { ...claim, owner } : [];
    });
    const before = new Set(closedReadsOf(config, guards));
    if (closedReadsOf(after, { ...guards, claims }).some((read) => !before.has(read))) throw new Forbidden(FENCED);
  }
}

function closedReadsOf({ entries }: Config, guards: Guards): string[] {
  return entries
    .filter(({ origin }) => origin === 'dashboard')
    .flatMap((task) => {
      const [fence, { source, table, tables = [] }] = [fenceOfTask(guards, task), task.options];
      const own = [table, ...inclusionsOf(tables).filter((entry) => !isPattern(entry))].map((one) => ({
        source,
        table: one,
      }));
      const others = task.checks
        .flatMap(otherTablesOf)
        .map((other) => ({ source: other.source ?? source, table: other.table }));
      return [...own, ...others]
        .filter((place) => isFencedByName(fence, place))
        .map((place) => JSON.stringify([task.name, place]));
    });
}

function configError(problems: Problem[]): ConfigError {
  return new ConfigError(distinct(problems.map(({ path, message }) => `${pathInWords(path)} ${message}`)), problems);
}
