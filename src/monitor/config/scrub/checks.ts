import type { Spec } from '../../../definitions/measure.js';
import { IncidentEntryRepository } from '../../../events/incidents/incident-entry.repository.js';
import { IncidentRepository } from '../../../events/incidents/incident.repository.js';
import type { Binding } from '../../../fields/bound-table.js';
import { namesOf } from '../../../fields/columns.js';
import { isPlainCount } from '../../../metrics/metrics.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { PROPOSED } from '../../../rules/kind.js';
import type { Row } from '../../../sources/source.js';
import { placeholdersIn } from '../../../sql/placeholders.js';
import { type Db } from '../../../store/sql.js';
import type { Mask } from '../../../support/mask.js';
import { ResultRepository } from '../../results/result.repository.js';
import { SampleRepository } from '../../results/sample.repository.js';
import type { CheckContents } from '../../tasks/check.repository.js';
import { LedgerRepository } from '../../violations/ledger.repository.js';
import { ViolationRepository } from '../../violations/violation.repository.js';
import { testFor, type Declaration } from './declarations.js';
import { HIDDEN, maskedLabel, maskedOnce, type Exposure } from './masking.js';
import { testOfVersion } from './readings.js';

/** Masks or drops what one check has stored of these columns. `bind` is its task's, if that is still there. */
export async function scrubCheck(
  db: Db,
  check: CheckContents,
  bind: Record<string, Binding>,
  declarations: Declaration[],
  mask: Mask,
): Promise<Exposure> {
  const { id, task, rule } = check;
  const [results, violations] = [new ResultRepository(db), new ViolationRepository(db)];
  let isSensitive = testFor([], {}, {});
  const relabelled = new Map<string, string>();
  let hasValue = false;
  for (const { version, spec } of check.versions) {
    isSensitive = testOfVersion(declarations, spec, bind);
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
  // A reconciliation names a field of another table `field (table)`.
  const hasAny = (names: string[] | null): boolean =>
    !!names?.some((name) => isSensitive(name) || isSensitive(name.replace(/ \(.*\)$/, '')));
  if (relabelled.size || hasAny([...(check.sampleNames ?? []), PROPOSED]))
    await new SampleRepository(db).delete({ checkId: id });
  // With another digest, the next run writes the fields again.
  if (hasAny(fieldSources(check))) await violations.update({ checkId: id }, { fields: null, digest: 0 });
  const hasKeys = hasAny(check.keyNames) && (await maskKeys(db, check, isSensitive, mask));
  return { task, rule, hasLabels: relabelled.size > 0, relabel, hasValue, hasKeys };
}

/** What is proposed for a part of the key is not listed as a field. */
const fieldSources = ({ fieldNames, keyNames }: CheckContents): string[] | null =>
  fieldNames?.includes(PROPOSED) ? [...fieldNames, ...(keyNames ?? [])] : fieldNames;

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
  isSensitive: (field: string) => boolean,
  mask: Mask,
): Promise<boolean> {
  const before = JSON.parse(keyShape ?? '[]') as [string, boolean][];
  const shape = before.map(([name, wasSensitive]) => [name, wasSensitive || isSensitive(name)] as const);
  const maskedKey = (key: string): string =>
    JSON.stringify(
      (JSON.parse(key) as Row).map((value, index) =>
        value !== null && shape[index]?.[1] ? maskedOnce(value, mask) : value,
      ),
    );
  const violations = new ViolationRepository(db);
  const rows = await violations.find({ select: { id: true, key: true }, where: { checkId: id } });
  const changed = rows
    .map((row) => ({ id: row.id, key: maskedKey(row.key) }))
    .filter(({ key }, index) => key !== rows[index]?.key);
  await violations.updateEach(changed);
  await new LedgerRepository(db).update(id, { keyShape: JSON.stringify(shape) });
  return changed.length > 0;
}
