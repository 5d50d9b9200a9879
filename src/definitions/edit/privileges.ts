import { looseName } from '../../fields/columns.js';
import { optionsOf, type OptionsClass } from '../../options/registry.js';
import { RULE_KINDS } from '../../rules/index.js';
import { isRecord } from '../../support/collections.js';
import { cutOf } from '../bind/known-tables.js';
import { fieldsSaying } from '../bind/sensitive.js';
import type { Config } from '../config.js';
import { MetricDefinition, TaskOptions } from '../options.js';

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
  return (
    added &&
    `Only an admin can write "${added.split(' ')[0]}", since it ${added.startsWith('consolidate') ? 'names a file' : 'is SQL'}.`
  );
}

/** Why only an admin may go from one config to the other, if a column that is masked would then be shown. */
export function uncoveringReason(before: Config, after: Config): string | undefined {
  const kept = new Set(coveredIn(after, []));
  // A column that is now sensitive by its own name needs no binding.
  const lost = coveredIn(before, fieldsSaying(true, after.root.fields).map(looseName)).find(
    (covered) => !kept.has(covered),
  );
  return lost && `Only an admin can do this, since ${lost} would stop being sensitive.`;
}

function coveredIn(config: Config, except: string[]): string[] {
  const columns = config.knownTables.flatMap(({ source, table, query, read, bound }) => {
    const cut = cutOf(read) === cutOf({}) ? '' : `, as read with ${cutOf(read)},`;
    return bound
      .filter((column) => !except.includes(column))
      .map((column) => `the column "${column}" of ${source}.${table ?? `(${query})`}${cut}`);
  });
  return [...fieldsSaying(true, config.root.fields).map((name) => `the field "${name}"`), ...columns];
}

/** Whether it cannot be written without SQL. */
export const needsSql = (shape: OptionsClass): boolean =>
  optionsOf(shape).some(({ type, required }) => type === 'sql' && required);
