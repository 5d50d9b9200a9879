import { fieldsOfCheck } from '../../../definitions/bind/check-fields.js';
import type { Check, Task, VersionedSection } from '../../../definitions/config.js';
import type { Named } from '../../../definitions/edit/references.js';
import type { Definition } from '../../../definitions/edit/with-dashboard.js';
import { RootOptions, type Section } from '../../../definitions/options.js';
import { entryInFull } from '../../../definitions/rule-entry.js';
import { looseName, namesOf } from '../../../fields/columns.js';
import { fieldsBehind } from '../../../fields/bindings.js';
import { placeholdersIn } from '../../../sql/placeholders.js';
import { cached, distinct, isRecord, listOf } from '../../../support/collections.js';
import { keyOfNamed } from '../versions.js';
import { useOf, type Use } from './policy.js';

/** Definitions as they are written. */
export type Written = Pick<RootOptions, 'rules' | 'ruleSets' | 'tasks' | 'defaults'>;

/** Of a rule in one place. Undefined if it has none of its own. */
type Owner = unknown;
type Note = (section: VersionedSection, name: unknown, owners: Owner[]) => void;

/** A field stands for its columns in any spelling. */
export const keyOfUsed = ({ section, name }: Named): string =>
  keyOfNamed({ section, name: section === 'fields' ? looseName(name) : name });

/** Follows the entries of a list of rules, disabled ones too, and returns the owners of the rules that they come to. */
function ownersBehind(entries: unknown, { rules, ruleSets }: Written, note: Note = () => undefined): Owner[] {
  const followed = new Map<string, Owner[]>();

  function ofEntry(entry: unknown, given: Owner): Owner[] {
    const { use, owner: own, each, metric } = entryInFull(entry);
    const owner = given ?? own;
    const owners = use === undefined ? [owner] : ofNamed(String(use), owner);
    for (const set of listOf(each)) note('fieldSets', set, owners);
    if (metric !== undefined) note('metrics', metric, owners);
    return owners;
  }

  function ofNamed(name: string, owner: Owner): Owner[] {
    const key = JSON.stringify([name, owner]);
    const known = followed.get(key);
    if (known) return known;
    // One that is set aside may go in a circle.
    followed.set(key, [owner]);
    const isSet = Object.hasOwn(ruleSets, name);
    const owners = isSet
      ? distinct([owner, ...listOf(ruleSets[name]).flatMap((member) => ofEntry(member, owner))])
      : ofEntry(Object.hasOwn(rules, name) ? rules[name] : {}, owner);
    followed.set(key, owners);
    note(isSet ? 'ruleSets' : 'rules', name, owners);
    return owners;
  }

  return distinct(listOf(entries).flatMap((entry) => ofEntry(entry, undefined)));
}

/** A task's entry, with what it takes from `defaults`. */
export const entryOf = (body: unknown, { defaults }: Written): Section => ({
  ...defaults,
  ...(isRecord(body) && body),
});

/** Where each definition is used, by `keyOfUsed`. Fields are found through the `bound` tasks. */
export function usesIn(written: Written, bound: Task[]): Map<string, Use[]> {
  const all = new Map<string, Map<string, Use>>();
  const noteFor =
    (ofTask: Owner): Note =>
    (section, name, owners) => {
      const uses = cached(all, keyOfUsed({ section, name: String(name) }), () => new Map<string, Use>());
      for (const use of owners.map((owner) => useOf(ofTask, owner))) uses.set(JSON.stringify(use), use);
    };
  for (const [name, body] of Object.entries(written.tasks)) {
    const { owner, rules } = entryOf(body, written);
    const note = noteFor(owner);
    note('tasks', name, [undefined, ...ownersBehind(rules, written, note)]);
  }
  for (const task of bound) {
    const note = noteFor(task.options.owner);
    for (const field of fieldsOfTask(task)) note('fields', field, [undefined]);
    for (const check of task.checks)
      for (const field of [...fieldsOfCheck(check, task), ...fieldsOfBindings(check.bind)])
        note('fields', field, [check.options.owner]);
  }
  return new Map([...all].map(([key, uses]) => [key, [...uses.values()]]));
}

const fieldsIn = (sql = ''): string[] => namesOf(placeholdersIn(sql));

const fieldsOfBindings = (bind: Check['bind']): string[] =>
  Object.entries(bind).flatMap(([field, binding]) => [field, ...fieldsBehind(binding)]);

function fieldsOfTask({ options: { key, segments, window, where, bind } }: Task): string[] {
  return [...key, ...segments, ...(window ? [window.field] : []), ...fieldsIn(where), ...fieldsOfBindings(bind)];
}

/** For a definition that no task uses: its `last` uses, with the owners that it names itself. */
export function usesOfIdle({ section, body }: Definition, written: Written, last: Use[] = [[]]): Use[] {
  const ownersOf = (entries: unknown): Owner[] => ownersBehind(entries, written);
  const owners =
    section === 'rules' ? ownersOf([body]) : [undefined, ...(section === 'ruleSets' ? ownersOf(body) : [])];
  return last.flatMap((use) => owners.map((owner) => useOf(...use, owner)));
}
