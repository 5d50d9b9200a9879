import type { DateTime } from 'luxon';
import type { Config, Task } from '../../definitions/config.js';
import { openTask } from '../../engine/prepare/open-table.js';
import { canonical, isNumeric, literalOf } from '../../fields/field-sql.js';
import { readFrom } from '../../metrics/row-set.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { isIn } from '../../sql/predicate.js';
import { collect, distinct } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import type { Overlap } from './profile.js';
import type { Findings } from './table.js';

const MOST_TASKS = 25;
const VALUES_TRIED = 300;

/** Looks a few hundred values of each column up among the keys of other tasks, with one query for each. */
export async function findOverlaps(
  task: Task,
  config: Config,
  { columns }: Findings,
  sources: OpenSources,
  date: DateTime,
): Promise<Overlap[]> {
  const isOwnSource = ({ options }: Task): boolean => options.source === task.options.source;
  const others = [...config.tasks.values()]
    .filter(
      (other) => other.options.key.length === 1 && !(isOwnSource(other) && other.options.table === task.options.table),
    )
    .sort((a, b) => Number(isOwnSource(b)) - Number(isOwnSource(a)));
  const overlaps: Overlap[] = [];
  for (const other of others.slice(0, MOST_TASKS)) {
    // Personal values are not sent to another server, where they would end up in its log.
    const tried = columns.filter(
      ({ profile }) =>
        profile.distinct > 2 &&
        ['text', 'integer'].includes(profile.type) &&
        (!profile.isPersonal || isOwnSource(other)),
    );
    try {
      overlaps.push(...(await overlapsWith(other, tried, sources, date)));
    } catch (error) {
      // That task's own runs report what is wrong with it.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return overlaps.filter(({ share }) => share >= 0.5).sort((a, b) => b.share - a.share);
}

async function overlapsWith(
  other: Task,
  columns: Findings['columns'],
  sources: OpenSources,
  date: DateTime,
): Promise<Overlap[]> {
  const rows = await openTask(other, sources, date);
  const { dialect, settings } = rows.source;
  const key = await rows.table.value(other.options.key[0] as string);
  const samples = columns.map(({ profile, coded: { values } }) => {
    const stride = Math.ceil(values.length / VALUES_TRIED);
    const tried = values.filter((value, index) => index % stride === 0 && /^[^\0]{1,100}$/.test(value));
    return { column: profile.name, tried };
  });
  const allTried = samples.flatMap(({ tried }) => tried);
  const literals = distinct(allTried.flatMap((value) => literalOf(dialect, value, key.type, settings.timezone) ?? []));
  if (!literals.length) return [];
  const spelled = (value: string | null): string | null =>
    isNumeric(key.type) ? canonical(value, key.type, settings.timezone) : value;
  const found = await collect(
    readFrom(rows, { columns: { k: key.sql }, isDistinct: true, where: isIn(key.present, literals) }),
  );
  const keys = new Set(found.map(([value = null]) => spelled(value)));
  return samples.map(({ column, tried }) => {
    const share = tried.filter((value) => keys.has(spelled(value))).length / tried.length;
    return { column, task: other.name, key: key.columns[0] ?? key.name, share };
  });
}
