import { isDeepStrictEqual } from 'node:util';
import type { Spec } from '../../../definitions/measure.js';
import type { RegisteredTask } from '../../../definitions/registered-task.js';
import type { Binding } from '../../../fields/bound-table.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { SettingRepository } from '../../../store/setting.repository.js';
import type { Db } from '../../../store/sql.js';
import type { CheckContents } from '../../tasks/check.repository.js';
import { testFor, type Declared } from './declarations.js';

export type Bindings = Record<string, Binding>;

/** The bindings that a task has had, oldest first. A check's versions hold only those of its own fields, not the key's. */
export type PastBindings = { bind: Bindings; since: string }[];

const SETTING = 'bindings';

/** By the id of the task. */
export async function pastBindings(db: Db): Promise<Record<number, PastBindings>> {
  return (await new SettingRepository(db).get(SETTING)) ?? {};
}

export async function rememberBindings(db: Db, tasks: Iterable<RegisteredTask>, now: Date): Promise<void> {
  const all = await pastBindings(db);
  for (const { id, task } of tasks) {
    const [past, { bind }] = [(all[id] ??= []), task.naming];
    const asStored: unknown = JSON.parse(JSON.stringify(bind));
    if (!isDeepStrictEqual(past.at(-1)?.bind, asStored)) past.push({ bind, since: now.toISOString() });
  }
  await new SettingRepository(db).set(SETTING, all);
}

/** When the next took its place. */
const endOf = (all: { since: string }[], index: number): number => Date.parse(all[index + 1]?.since ?? '') || Infinity;

/**
 * Tells until when a check took any of some fields from a declared column: `Infinity` if it still does, and 0 if it never
 * did. Samples and violations have no version, so they go by that.
 */
export function sensitiveUntil(
  declared: Declared,
  { versions }: CheckContents,
  past: PastBindings,
): (names: string[]) => number {
  const readings = versions.flatMap(({ spec }, version) =>
    past.map(({ bind }, index) => ({
      isSensitive: testOfVersion(declared, spec, bind),
      until: Math.min(endOf(versions, version), endOf(past, index)),
    })),
  );
  return (names) => {
    // A reconciliation names a field of another table `field (table)`.
    const fields = names.flatMap((name) => [name, name.replace(/ \(.*\)$/, '')]);
    return Math.max(0, ...readings.filter(({ isSensitive }) => fields.some(isSensitive)).map(({ until }) => until));
  };
}

/** Tells whether one version of a check took a field from a declared column, of its own table or of another. */
export function testOfVersion(
  declared: Declared,
  { rule, on, bind }: Spec,
  ofTask: Bindings,
): (field: string) => boolean {
  const isOwn = testFor(declared, on ?? {}, { ...ofTask, ...(bind as Bindings) });
  const kind = RULE_KINDS.find(({ name }) => name === rule?.kind);
  return (name) =>
    isOwn(name) ||
    !!kind
      ?.borrows?.(Object.assign(new kind.Options(), rule), name)
      .some(({ table, field }) =>
        testFor(declared, { ...table, source: table.source ?? on?.source }, table.bind ?? {})(field),
      );
}
