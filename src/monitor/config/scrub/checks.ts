import { LessThanOrEqual } from 'typeorm';
import type { Spec } from '../../../definitions/measure.js';
import { IncidentEntryRepository } from '../../../events/incidents/incident-entry.repository.js';
import { IncidentRepository } from '../../../events/incidents/incident.repository.js';
import { namesOf } from '../../../fields/columns.js';
import { isPlainCount } from '../../../metrics/metrics.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { CLUSTER_FIELD, PROPOSED } from '../../../rules/kind.js';
import type { Row } from '../../../sources/source.js';
import { placeholdersIn } from '../../../sql/placeholders.js';
import { type Db } from '../../../store/sql.js';
import type { Mask } from '../../../support/mask.js';
import { ResultRepository } from '../../results/result.repository.js';
import { SampleRepository } from '../../results/sample.repository.js';
import type { CheckContents } from '../../tasks/check.repository.js';
import { LedgerRepository } from '../../violations/ledger.repository.js';
import { ViolationRepository } from '../../violations/violation.repository.js';
import { scrubBaselines } from './baselines.js';
import type { Declared } from './declarations.js';
import { HIDDEN, maskedLabel, maskedOnce, type Exposure } from './masking.js';
import { sensitiveUntil, testOfVersion, type Bindings, type PastBindings } from './readings.js';

/** Masks or drops what one check has stored of these columns. */
export async function scrubCheck(
  db: Db,
  check: CheckContents,
  past: PastBindings,
  declarations: Declared,
  mask: Mask,
): Promise<Exposure> {
  const { id, task, rule } = check;
  const [results, violations] = [new ResultRepository(db), new ViolationRepository(db)];
  const relabelled = new Map<string, string>();
  let hasValue = false;
  for (const { version, spec, extent } of check.versions) {
    const isSensitive = testOfVersion(declarations, spec, (extent?.indirect ?? {}) as Bindings);
    const groups = ((spec.rule?.groupBy ?? []) as string[]).map(isSensitive);
    const labels = groups.includes(true) ? await results.labelsOf(id, version) : [];
    const changes = labels
      .map((label) => [label, maskedLabel(label, groups, mask)] as const)
      .filter(([old, masked]) => old !== masked);
    for (const [old, masked] of changes) relabelled.set(old, masked);
    if (changes.length)
      await results.relabel(id, (label) => maskedLabel(label, groups, mask), `t.version = ${version}`);
    if (showsValue(spec) && [...measuredFields(spec), ...(await results.columnsRead(id, version))].some(isSensitive))
      hasValue = (await results.hideValues(id, version, HIDDEN)) || hasValue;
  }

  const relabel = (label: string): string => relabelled.get(label) ?? label;
  if (relabelled.size) {
    // Groups keep their history and their incidents, under the labels that later runs will give them.
    for (const table of [violations, new IncidentRepository(db)]) await table.relabel(id, relabel);
  }
  if (hasValue) {
    await new IncidentRepository(db).update({ checkId: id }, { message: HIDDEN });
    await new IncidentEntryRepository(db).replaceMessages(id, HIDDEN);
  }
  const until = sensitiveUntil(declarations, check, past);
  if (relabelled.size || until([...(check.sampleNames ?? []), PROPOSED]))
    await new SampleRepository(db).delete({ checkId: id });
  // The SQL of a group's rows spells its values out.
  if (relabelled.size) await results.dropRowsSql(id);
  const hasCauses = await results.dropCauses(id, (column) => until([column]) > 0);
  await dropFields(violations, check, until);
  const hasKeys = await maskKeys(db, check, until, mask);
  await scrubBaselines(db, id, ({ name }) => until([name]) > 0, mask);
  return { checkId: id, task, rule, hasLabels: relabelled.size > 0, relabel, hasValue, hasKeys, hasCauses };
}

async function dropFields(
  violations: ViolationRepository,
  { id, fieldNames, keyNames }: CheckContents,
  until: (names: string[]) => number,
): Promise<void> {
  // What is proposed for a part of the key is not listed as a field, and a cluster is named by a key.
  const showsKey = fieldNames?.some((name) => name === PROPOSED || name === CLUSTER_FIELD);
  const end = until([...(fieldNames ?? []), ...(showsKey ? (keyNames ?? []) : [])]);
  const rows = { checkId: id, ...(end < Infinity && { firstSeen: LessThanOrEqual(new Date(end)) }) };
  // With another digest, the next run writes the fields again.
  if (end) await violations.update(rows, { fields: null, digest: 0 });
}

/** By name, since a result lists only the columns of the task's own table. */
function measuredFields({ rule, metrics = {} }: Spec): string[] {
  const ofMetric = namesOf(placeholdersIn(metrics[String(rule?.metric)] ?? ''));
  return [rule?.field ?? [], rule?.fields ?? [], ofMetric].flat().map(String);
}

function showsValue({ rule, metrics = {} }: Spec): boolean {
  const metric = String(rule?.metric);
  const isCount = metrics[metric] ? isPlainCount(metrics[metric]) : /_(count|percent)$/.test(metric);
  return (
    !isCount &&
    RULE_KINDS.some(({ name, family, ignoresRows }) => name === rule?.kind && family === 'set' && !ignoresRows)
  );
}

/** Rows keep their age and their acceptances, under the keys that later runs will know them by. Returns whether any was in clear. */
async function maskKeys(
  db: Db,
  { id, keyShape }: CheckContents,
  until: (names: string[]) => number,
  mask: Mask,
): Promise<boolean> {
  const before = JSON.parse(keyShape ?? '[]') as [string, boolean][];
  const ends = before.map(([name]) => until([name]));
  if (!ends.some(Boolean)) return false;
  const maskedKey = (key: string, firstSeen: Date): string =>
    JSON.stringify(
      (JSON.parse(key) as Row).map((value, index) =>
        value !== null && firstSeen.getTime() <= (ends[index] ?? 0) ? maskedOnce(value, mask) : value,
      ),
    );
  const violations = new ViolationRepository(db);
  const rows = await violations.find({ select: { id: true, key: true, firstSeen: true }, where: { checkId: id } });
  const changed = rows.flatMap((row) => {
    const key = maskedKey(row.key, row.firstSeen);
    return key === row.key ? [] : { id: row.id, key };
  });
  await violations.updateEach(changed);
  const shape = before.map(([name, wasSensitive], index) => [name, wasSensitive || ends[index] === Infinity]);
  await new LedgerRepository(db).update(id, { keyShape: JSON.stringify(shape) });
  return changed.length > 0 || JSON.stringify(shape) !== keyShape;
}
