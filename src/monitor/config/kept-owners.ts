import { entryInFull } from '../../definitions/rule-entry.js';
import { isRecord, listOf } from '../../support/collections.js';

/**
 * A definition's body, with the owners that it and its rules had in the `last` version. History goes with the owner, so
 * a version that returns by itself must not bring back an older one.
 */
export function withOwnersOf(last: unknown, body: unknown): unknown {
  if (Array.isArray(body)) return withOwnersOfRules(last, body);
  if (!isRecord(body) || !isRecord(last)) return body;
  return {
    ...body,
    ...(last.owner !== undefined && { owner: last.owner }),
    ...(body.rules !== undefined && { rules: withOwnersOfRules(last.rules, body.rules) }),
  };
}

/** As much of an entry as its rule's name follows from. */
function identityOf(entry: unknown): string {
  const { name, use, kind, field, each, metric } = entryInFull(entry);
  return JSON.stringify(name ?? [use, kind, field, each, metric]);
}

function withOwnersOfRules(last: unknown, entries: unknown): unknown {
  const owned = listOf(last).filter((entry) => entryInFull(entry).owner !== undefined);
  const owners = new Map(owned.map((entry) => [identityOf(entry), entryInFull(entry).owner]));
  if (!owners.size) return entries;
  return listOf(entries).map((entry) =>
    owners.has(identityOf(entry)) ? { ...entryInFull(entry), owner: owners.get(identityOf(entry)) } : entry,
  );
}
