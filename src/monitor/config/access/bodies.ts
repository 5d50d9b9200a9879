import type { VersionedSection } from '../../../definitions/config.js';
import type { Definition } from '../../../definitions/edit/with-dashboard.js';
import type { Section } from '../../../definitions/options.js';
import { entryInFull } from '../../../definitions/rule-entry.js';
import { isRecord, listOf, withoutUndefined } from '../../../support/collections.js';
import { Access } from './access.js';
import { actionOfEvent } from './guarded-actions.js';

const LISTS = ['rules', 'dependsOn', 'events'] as const;

function isHiddenEntry(list: (typeof LISTS)[number], entry: unknown, access: Access): boolean {
  const isHidden = (section: VersionedSection, name: unknown): boolean =>
    access.definitions.isHidden({ section, name: String(name) });
  if (list === 'dependsOn') return isHidden('tasks', entry);
  if (list === 'events') return access.ofAction(actionOfEvent(entry)) === 'none';
  const { use, owner } = entryInFull(entry);
  return (
    access.ofOwners(owner) === 'none' || (use !== undefined && (isHidden('rules', use) || isHidden('ruleSets', use)))
  );
}

/** A definition's body, or `defaults`, without its mentions of what is hidden. */
export function bodyAsSeen<B>(section: VersionedSection, body: B, access: Access): B {
  if (!access.hidesAny) return body;
  if (section === 'ruleSets' && Array.isArray(body))
    return body.filter((entry) => !isHiddenEntry('rules', entry, access)) as B;
  if (!isRecord(body)) return body;
  const own: Section = { ...body };
  if (own.was !== undefined && access.definitions.isHidden({ section, name: String(own.was) })) delete own.was;
  if (access.ofOwners(own.owner) === 'none') delete own.owner;
  for (const list of section === 'tasks' ? LISTS : []) {
    const shown = listOf(own[list]).filter((entry) => !isHiddenEntry(list, entry, access));
    if (shown.length < listOf(own[list]).length) own[list] = shown.length ? shown : undefined;
  }
  return withoutUndefined(own) as B;
}

/** An edit of what `bodyAsSeen` has shown, with what that has left out. */
export function withHiddenKept({ section, body }: Definition, before: unknown, access: Access): unknown {
  if (!access.hidesAny || !body || !before) return body;
  if (JSON.stringify(body) === JSON.stringify(bodyAsSeen(section, before, access))) return before;
  const hiddenIn = (list: (typeof LISTS)[number], entries: unknown): unknown[] =>
    listOf(entries).filter((entry) => isHiddenEntry(list, entry, access));
  if (section === 'ruleSets' && Array.isArray(body)) return [...listOf(body), ...hiddenIn('rules', before)];
  if (section !== 'tasks' || !isRecord(body) || !isRecord(before)) return body;
  const kept = LISTS.flatMap((list) => {
    const hidden = hiddenIn(list, before[list]);
    return hidden.length ? [[list, [...listOf(body[list]), ...hidden]] as const] : [];
  });
  return { ...body, ...Object.fromEntries(kept) };
}
