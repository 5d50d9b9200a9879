import type { Check, Task, VersionedSection } from '../../definitions/config.js';
import { namesOf } from '../../fields/columns.js';
import { freeName } from '../../support/wording.js';
import { StoredCheck, type NameParts } from '../tasks/entities.js';
import { DefinitionVersion } from './entities.js';
import { holdersOf, keyOfNamed } from './versions.js';

/** A task or check as the config wants it. */
interface Wanted {
  name: string;
  was?: string;
  nameParts: NameParts | null;
}

type Stored = Pick<StoredCheck, 'id' | 'name' | 'nameParts'>;

/** Finds the stored task or check that holds the history of each in the config, whatever it has been renamed to. */
export class Identities {
  private readonly holders: Map<string, DefinitionVersion>;
  private readonly names: Map<number, string>;
  private readonly renamed: Set<number>;

  constructor(latest: DefinitionVersion[], renamed: number[]) {
    this.holders = holdersOf(latest);
    this.names = new Map(latest.map(({ identity, name }) => [identity, name]));
    this.renamed = new Set(renamed);
  }

  ofTask({ name, definition }: Task): NameParts | null {
    return this.partsOf('tasks', ['', definition, name.slice(definition.length)]);
  }

  ofCheck({ namedAfter }: Check): NameParts | null {
    return namedAfter ? this.partsOf('rules', namedAfter) : null;
  }

  /** By identity, then by name, and then by `was`. `displaced` have a name that is now another's, and get a new one. */
  match<S extends Stored>(
    wanted: Wanted[],
    stored: S[],
  ): { rowOf: Map<string, S>; displaced: Pick<S, 'id' | 'name'>[] } {
    const [rowOf, free] = [new Map<string, S>(), new Set(stored)];
    const claim = (find: (one: Wanted) => S | undefined): void => {
      for (const one of wanted) {
        const row = rowOf.has(one.name) ? undefined : find(one);
        if (row && free.delete(row)) rowOf.set(one.name, row);
      }
    };
    const byParts = new Map(stored.map((row) => [JSON.stringify(row.nameParts), row]));
    // A row whose definition has been renamed waits for that one, as when it is disabled.
    const byName = new Map(stored.filter((row) => this.spelling(row) === row.name).map((row) => [row.name, row]));
    const names = new Set(namesOf(wanted));
    claim(({ nameParts }) => (nameParts ? byParts.get(JSON.stringify(nameParts)) : undefined));
    claim(({ name, nameParts }) => {
      const row = byName.get(name);
      const isOthers =
        row?.nameParts && nameParts && [row.nameParts, nameParts].some(([, one]) => this.renamed.has(one));
      return isOthers ? undefined : row;
    });
    claim(({ was }) => (was === undefined || names.has(was) ? undefined : byName.get(was)));
    const displaced = stored.filter((row) => names.has(row.name) && rowOf.get(row.name) !== row);
    const taken = new Set(displaced.length ? [...names, ...namesOf(stored)] : []);
    return {
      rowOf,
      displaced: displaced.map(({ id, name }) => ({ id, name: freeName(`${name} (former ${id})`, taken) })),
    };
  }

  private partsOf(section: VersionedSection, [prefix, name, suffix]: [string, string, string]): NameParts | null {
    const holder = this.holders.get(keyOfNamed({ section, name }));
    return holder ? [prefix, holder.identity, suffix] : null;
  }

  private spelling({ name, nameParts }: Stored): string {
    return nameParts ? `${nameParts[0]}${this.names.get(nameParts[1])}${nameParts[2]}` : name;
  }
}
