import { setImmediate } from 'node:timers/promises';
import { type Partition } from '../../definitions/partition.js';
import { namesOf } from '../../fields/columns.js';
import { expressionsOf, readFrom } from '../../metrics/row-set.js';
import { PROPOSED, type FailingRows } from '../../rules/kind.js';
import type { Row } from '../../sources/source.js';
import { cached, distinctBy, sum } from '../../support/collections.js';
import type { CellReader } from '../judge/cells.js';
import type { MeasuredCheck, MeasuredPartition } from '../measure/measure-task.js';
import type { Sample } from '../result.js';
import { amongKeys } from './among-keys.js';
import { evidenceColumns, ownFields, type FailingRowConsumer } from './failing-rows.js';
import { keyShapeOf, placeIn, type Place, type ViolationChanges, type ViolationDiff } from './violation-diff.js';

const SAMPLE_ROWS = 10;
const SAMPLED_WITH_GROUPS = 500;
export const MOST_KEPT = 2000;

const total = ({ found }: MeasuredPartition, name: string): number =>
  sum(found.map(({ values }) => Number(values[name] ?? 0)));

/** What one run learns of one rule's failing rows: a sample for each result, and the changes to its ledger. */
export class Evidence {
  /** The rows of earlier runs that still fail and are not accepted, if all have been looked at again. */
  carried?: Place[];
  /** Where there are few, and all are read: the failing rows as the source has printed them. Not to be shown. */
  printed?: Row[];
  private readonly samples = new Map<string, Sample>();

  constructor(
    private readonly measured: MeasuredCheck,
    private readonly failing: FailingRows,
    private readonly reader: CellReader,
    readonly diff?: ViolationDiff,
  ) {}

  consumer(): FailingRowConsumer {
    const failed = sum(this.measured.partitions.map((one) => total(one, 'failed')));
    const { failing, reader, diff } = this;
    const { groups, key } = failing.rows;
    const columns = evidenceColumns(failing);
    const fields = columns.slice(groups.length + key.length);
    const sampled = key.length + fields.length ? (groups.length ? SAMPLED_WITH_GROUPS : SAMPLE_ROWS) : 0;
    const wanted = Math.min(failed, diff?.expect(failed) ?? sampled);
    if (wanted === failed && failed <= MOST_KEPT) this.printed = [];
    return {
      failing,
      columns,
      failed,
      wanted,
      known: this.measured.failingRows,
      take: (row) => {
        this.printed?.push([...row]);
        const place = this.placeOf(row.splice(0, groups.length));
        const keyCells = row.splice(0, key.length);
        const values = reader.brief(fields, row);
        diff?.see(reader.key(key, keyCells), place, JSON.stringify(values));
        const { rows } = this.sampleAt(place);
        if (rows.length < SAMPLE_ROWS)
          rows.push({ key: reader.brief(key, keyCells), proposed: failing.proposed && values.pop(), fields: values });
      },
    };
  }

  /** With `hasUnreadRows`, the absence of a row proves nothing. `stillFailing` are the keys of earlier runs that do. */
  async closeLedger(hasUnreadRows: boolean, stillFailing?: Set<string>): Promise<void> {
    const { diff, reader, failing, measured } = this;
    if (!diff) return;
    const covered = hasUnreadRows ? [] : this.judged;
    const partitions = measured.partitions.map(({ partition }) => partition);
    const { rows, isDetached } = failing;
    const outside = covered.length && !isDetached && !stillFailing ? diff.keysOutside(partitions) : [];
    if (outside.length) {
      const bucket = rows.groups.slice(0, partitions.length > 1 ? 1 : 0);
      for await (const batch of readFrom(rows, {
        columns: expressionsOf([...bucket, ...rows.key]),
        where: amongKeys(rows, outside),
      }))
        for (const row of batch) {
          const partition = this.partitionOf(row);
          diff.seePassing(reader.key(rows.key, row), partition);
        }
    }
    await setImmediate();
    diff.close(covered, hasUnreadRows ? undefined : stillFailing);
    if (stillFailing) this.carried = diff.carry(partitions[0] as Partition);
  }

  /** Undefined if no violations are kept, or the failing rows could not all be read. */
  get changes(): ViolationChanges | undefined {
    const { diff, failing } = this;
    if (!diff?.isClosed) return undefined;
    const { written, fixed, outlived, isVoid, note } = diff;
    const carried = this.carried && distinctBy(this.carried, ({ scope, label }) => `${scope} ${label}`);
    const looked = [...this.judged.map(({ label }) => label), ...(carried ?? []).map(({ scope }) => scope)];
    const seenScopes = diff.scopesInUse(looked);
    const keyNames = namesOf(failing.rows.key);
    const fieldNames = [...namesOf(ownFields(failing)), ...(failing.proposed ? [PROPOSED] : [])];
    const shape = { keyShape: keyShapeOf(failing), keyNames, fieldNames };
    return { rule: this.measured.check.name, ...shape, written, fixed, outlived, seenScopes, isVoid, note, carried };
  }

  sampleAt(place: Place): Sample {
    return cached(this.samples, `${place.scope}\0${place.label}`, () => ({
      keyNames: namesOf(this.failing.rows.key),
      fieldNames: namesOf(ownFields(this.failing)),
      rows: [],
    }));
  }

  /** The partitions in which the rule had rows to check. */
  private get judged(): Partition[] {
    return this.measured.partitions.filter((one) => total(one, 'checked')).map(({ partition }) => partition);
  }

  private placeOf(labels: Row): Place {
    return placeIn(this.partitionOf(labels), this.reader.label(this.measured.groups, labels));
  }

  /** Takes the partition's number off the front of the row, if there are several. */
  private partitionOf(row: Row): Partition {
    const { partitions } = this.measured;
    return (partitions[partitions.length > 1 ? Number(row.shift()) - 1 : 0] as MeasuredPartition).partition;
  }
}
