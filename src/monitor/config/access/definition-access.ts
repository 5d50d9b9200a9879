import type { VersionedSection } from '../../../definitions/config.js';
import type { Named } from '../../../definitions/edit/references.js';
import { keyOfNamed } from '../versions.js';
import type { Guards } from './guards.js';
import { Policy, type Level } from './policy.js';

/** What one visitor may do with each definition. */
export class DefinitionAccess {
  /** The identities that they may see. Null for all. */
  readonly seen: number[] | null;
  private readonly byIdentity: Map<number, Level>;
  /** A name goes by the definition that has it, or else by the strictest that has had it. */
  private readonly byName = new Map<string, Level>();
  private readonly shownTasks: Set<string>;

  constructor(
    { definitions, tasks }: Guards,
    policy: Policy,
    private readonly hidesAny: boolean,
  ) {
    this.byIdentity = new Map(definitions.map(({ identity, uses }) => [identity, policy.levelAmong(uses)]));
    this.seen = hidesAny
      ? [...this.byIdentity].flatMap(([identity, level]) => (level === 'none' ? [] : identity))
      : null;
    const once = (section: VersionedSection, name: string, level: Level): void => {
      const key = keyOfNamed({ section, name });
      if (level !== 'full' && this.byName.get(key) !== 'none') this.byName.set(key, level);
    };
    for (const { identity, section, names } of definitions)
      for (const name of names) once(section, name, this.of(identity));
    for (const { name, use } of tasks) once('tasks', name, policy.levelOf(use));
    for (const one of definitions) if (!one.isDeleted) this.byName.set(keyOfNamed(one), this.of(one.identity));
    this.shownTasks = new Set(tasks.filter(({ use }) => policy.levelOf(use) !== 'none').map(({ name }) => name));
  }

  of(identity: number): Level {
    return this.byIdentity.get(identity) ?? (this.hidesAny ? 'none' : 'full');
  }

  ofNamed(named: Named): Level {
    return this.byName.get(keyOfNamed(named)) ?? 'full';
  }

  /** A task may be named as one of an entry's `tables`. */
  isHidden({ section, name }: Named): boolean {
    if (!this.hidesAny) return false;
    const level = this.byName.get(keyOfNamed({ section, name }));
    if (level || section !== 'tasks' || this.shownTasks.has(name)) return level === 'none';
    return name.includes('.') && this.isHidden({ section, name: name.slice(0, name.lastIndexOf('.')) });
  }
}
