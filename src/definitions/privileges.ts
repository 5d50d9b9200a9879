import { optionsOf, type OptionsClass } from '../options/registry.js';
import { RULE_KINDS } from '../rules/index.js';
import { isRecord } from '../support/collections.js';
import { MetricDefinition, TaskOptions } from './options.js';

function sqlKeysOf(shape: OptionsClass): string[] {
  return optionsOf(shape).flatMap(({ key, type, shape: inner }) =>
    type === 'sql' ? key : inner ? sqlKeysOf(inner) : [],
  );
}

// `consolidate` names a file to write. A rule may be written in place or override another, so keys are sought at any depth.
const ADMIN_KEYS = new Set([
  'consolidate',
  ...[TaskOptions, MetricDefinition, ...RULE_KINDS.map((kind) => kind.Options)].flatMap(sqlKeysOf),
]);

function guardedParts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(guardedParts);
  return isRecord(value)
    ? Object.entries(value).flatMap(([key, item]) =>
        ADMIN_KEYS.has(key) ? `${key} ${JSON.stringify(item)}` : guardedParts(item),
      )
    : [];
}

/** Why only an admin may make this change, if that is so. A steward may keep SQL that is there already. */
export function adminOnlyReason(before: unknown, after: unknown): string | undefined {
  const kept = guardedParts(before);
  const added = guardedParts(after).find((part) => !kept.includes(part));
  if (added)
    return `Only an admin can write "${added.split(' ')[0]}", since it ${added.startsWith('consolidate') ? 'names a file' : 'is SQL'}.`;
  const isSensitive = (body: unknown): boolean => isRecord(body) && String(body.sensitive) === 'true';
  return isSensitive(before) && !isSensitive(after) ? 'Only an admin can stop a field being sensitive.' : undefined;
}
