import type { Spec } from '../../../definitions/measure.js';
import type { Binding } from '../../../fields/bound-table.js';
import { isPlainCount } from '../../../metrics/metrics.js';
import { RULE_KINDS } from '../../../rules/index.js';
import type { Row } from '../../../sources/source.js';
import { select, storable, type Db } from '../../../store/sql.js';
import { chunks } from '../../../support/collections.js';
import type { Mask } from '../../../support/mask.js';
import { testFor, type Declaration } from './declarations.js';
import { HIDDEN, maskedLabel, maskedOnce, type Exposure } from './masking.js';

/** A check, retired or not, with the names of what it has stored. */
export interface Stored {
  id: number;
  task: string;
  rule: string;
  versions: { version: number; spec: Spec }[];
  keyNames: string[] | null;
  keyShape: string | null;
  fieldNames: string[] | null;
  sampleNames: string[] | null;
}

const KEYS_AT_ONCE = 2000;
// A group that was masked once before may have an open incident under both labels. The next run closes the stale one.
const HAS_NO_TWIN =
  'and not exists (select from incidents o where o.check_id = $1 and o.label = c.new and o.closed_at is null and t.closed_at is null)';

export function storedChecks(db: Db): Promise<Stored[]> {
  return select(
    db,
    `select c.id, t.name as task, c.name as rule, l.key_names, l.key_shape, l.field_names,
       (select json_agg(json_build_object('version', version, 'spec', spec) order by version) from check_versions where check_id = c.id) as versions,
       (select (sample -> 'keyNames') || (sample -> 'fieldNames') from samples where check_id = c.id limit 1) as sample_names
     from checks c join tasks t on t.id = c.task_id left join ledgers l on l.check_id = c.id`,
  );
}

/** Masks or drops what one check has stored of these columns. `bind` is its task's, if that is still there. */
export async function scrubCheck(
  db: Db,
  check: Stored,
  bind: Record<string, Binding>,
  declarations: Declaration[],
  mask: Mask,
): Promise<Exposure> {
  const { id, task, rule } = check;
  let current = { isSensitive: testFor([], {}, {}), groups: [] as boolean[] };
  const relabelled = new Map<string, string>();
  let hasValue = false;
  for (const { version, spec } of check.versions) {
    const isSensitive = testFor(declarations, spec.on ?? {}, { ...bind, ...(spec.bind as typeof bind) });
    const groups = ((spec.rule?.groupBy ?? []) as string[]).map(isSensitive);
    const labels = groups.includes(true)
      ? await select<{ label: string }>(db, 'select distinct label from results where check_id = $1 and version = $2', [
          id,
          version,
        ])
      : [];
    for (const { label } of labels) relabelled.set(label, maskedLabel(label, groups, mask));
    if (showsValue(spec)) hasValue = (await hideValues(db, id, version, isSensitive)) || hasValue;
    current = { isSensitive, groups };
  }

  const { isSensitive, groups } = current;
  const relabel = (label: string): string => relabelled.get(label) ?? maskedLabel(label, groups, mask);
  if (relabelled.size) await changeLabels(db, id, relabel);
  if (hasValue) {
    await db.query('update incidents set message = $2 where check_id = $1', [id, HIDDEN]);
    await db.query(
      'update incident_entries set text = $2 where author is null and message_id is null and incident_id in (select id from incidents where check_id = $1)',
      [id, HIDDEN],
    );
  }
  // A reconciliation names a field of another table `field (table)`.
  const hasAny = (names: string[] | null): boolean =>
    !!names?.some((name) => isSensitive(name) || isSensitive(name.replace(/ \(.*\)$/, '')));
  if (relabelled.size || hasAny(check.sampleNames)) await db.query('delete from samples where check_id = $1', [id]);
  // With another digest, the next run writes the fields again.
  if (hasAny(check.fieldNames))
    await db.query('update violations set fields = null, digest = 0 where check_id = $1', [id]);
  if (hasAny(check.keyNames)) await maskKeys(db, check, isSensitive, mask);
  return { task, rule, hasLabels: relabelled.size > 0, relabel, hasValue, hasKeys: hasAny(check.keyNames) };
}

function showsValue({ rule, metrics = {} }: Spec): boolean {
  const metric = String(rule?.metric);
  const isCount = metrics[metric] ? isPlainCount(metrics[metric]) : /_(count|percent)$/.test(metric);
  return (
    !isCount &&
    RULE_KINDS.some(({ name, family, ignoresRows }) => name === rule?.kind && family === 'set' && !ignoresRows)
  );
}

async function hideValues(
  db: Db,
  id: number,
  version: number,
  isSensitive: (column: string) => boolean,
): Promise<boolean> {
  const read = await select<{ name: string }>(
    db,
    'select distinct jsonb_array_elements_text(columns) as name from results where check_id = $1 and version = $2',
    [id, version],
  );
  if (!read.some(({ name }) => isSensitive(name))) return false;
  await db.query(
    "update results set value = null, message = $3, detail = '{}', good = false where check_id = $1 and version = $2 and status <> 'error'",
    [id, version, HIDDEN],
  );
  return true;
}

/** Groups keep their history and their incidents, under the labels that later runs will give them. */
async function changeLabels(db: Db, id: number, relabel: (label: string) => string): Promise<void> {
  for (const table of ['results', 'violations', 'incidents']) {
    const labels = await select<{ label: string }>(db, `select distinct label from ${table} where check_id = $1`, [id]);
    const changes = labels.map(({ label }) => ({ old: label, new: relabel(label) }));
    await db.query(
      `update ${table} t set label = c.new from json_to_recordset($2::json) as c (old text, new text)
       where t.check_id = $1 and t.label = c.old and c.old <> c.new ${table === 'incidents' ? HAS_NO_TWIN : ''}`,
      [id, storable(changes)],
    );
  }
}

/** Rows keep their age and their acceptances, under the keys that later runs will know them by. */
async function maskKeys(
  db: Db,
  { id, keyShape }: Stored,
  isSensitive: (field: string) => boolean,
  mask: Mask,
): Promise<void> {
  const before = JSON.parse(keyShape ?? '[]') as [string, boolean][];
  const shape = before.map(([name, wasSensitive]) => [name, wasSensitive || isSensitive(name)] as const);
  const maskedKey = (key: string): string =>
    JSON.stringify(
      (JSON.parse(key) as Row).map((value, index) =>
        value !== null && shape[index]?.[1] ? maskedOnce(value, mask) : value,
      ),
    );
  const rows = await select<{ id: number; key: string }>(db, 'select id, key from violations where check_id = $1', [
    id,
  ]);
  for (const some of chunks(rows, KEYS_AT_ONCE)) {
    await db.query(
      'update violations v set key = c.key from json_to_recordset($1::json) as c (id bigint, key text) where v.id = c.id',
      [storable(some.map((row) => ({ id: row.id, key: maskedKey(row.key) })))],
    );
  }
  await db.query('update ledgers set key_shape = $2 where check_id = $1', [id, JSON.stringify(shape)]);
}
