import { setImmediate } from 'node:timers/promises';
import { expressionsOf, readFrom, type SelectedColumn } from '../../metrics/row-set.js';
import type { FailingRows } from '../../rules/kind.js';
import { cached } from '../../support/collections.js';
import type { CellReader } from '../judge/cells.js';
import type { PlannedCheck } from '../plan/plan-task.js';
import type { Sample } from '../result.js';
import type { FailingRowConsumer } from './failing-rows.js';
import { keyShapeOf, type Place, type ViolationChanges, type ViolationDiff } from './violation-diff.js';

const SAMPLE_ROWS = 10;
const SAMPLED_WITH_GROUPS = 500;

const namesOf = (columns: SelectedColumn[]): string[] => columns.map(({ name }) => name);

/** The rule's own fields that are not already part of the key. */
const ownFields = ({ own, rows }: FailingRows): SelectedColumn[] =>
  own.filter(({ sql }) => !rows.key.some((column) => column.sql === sql));

/** What one run learns of one rule's failing rows: a sample for each result, and the changes to its ledger. */
export class Evidence {
  private readonly samples = new Map<string, Sample>();

  /** `scopes` has one name for each window of the run. */
  constructor(
    private readonly planned: PlannedCheck,
    private readonly failing: FailingRows,
    private readonly reader: CellReader,
    private readonly scopes: string[],
    readonly diff?: ViolationDiff,
  ) {}

  consumer(failed: number): FailingRowConsumer {
    const { failing, reader, diff } = this;
    const { groups, key } = failing.rows;
    const fields = [...ownFields(failing), ...(failing.proposed ? [failing.proposed] : [])];
    const sampled = key.length + fields.length ? (groups.length ? SAMPLED_WITH_GROUPS : SAMPLE_ROWS) : 0;
    return {
      failing,
      columns: [...groups, ...key, ...fields],
      failed,
      wanted: Math.min(failed, diff?.expect(failed) ?? sampled),
      take: (row) => {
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

  /** `covered` are the scopes in which every row has been judged. */
  async closeLedger(covered: Set<string>, seen: string[]): Promise<void> {
    const { diff, reader, failing } = this;
    if (!diff) return;
    diff.seenScopes = seen;
    // A row from an earlier drop or window may have been sent again, mended.
    const { rows, isDetached } = failing;
    const [anyCovered] = covered;
    if (anyCovered !== undefined && !isDetached && diff.hasEntriesOutside(new Set(this.scopes))) {
      for await (const batch of readFrom(rows, { columns: expressionsOf(rows.key) })) {
        for (const row of batch) diff.seePassing(reader.key(rows.key, row) ?? '', anyCovered);
      }
    }
    await setImmediate();
    diff.close(covered);
  }

  /** Undefined if no violations are kept, or the failing rows could not all be read. */
  get changes(): ViolationChanges | undefined {
    const { diff, failing } = this;
    if (!diff?.isClosed) return undefined;
    const { written, fixed, seenScopes, isVoid, note } = diff;
    const keyNames = namesOf(failing.rows.key);
    const fieldNames = [...namesOf(ownFields(failing)), ...(failing.proposed ? ['_proposed'] : [])];
    const shape = { keyShape: keyShapeOf(failing), keyNames, fieldNames };
    return { rule: this.planned.check.name, ...shape, written, fixed, seenScopes, isVoid, note };
  }

  sampleAt(place: Place): Sample {
    return cached(this.samples, `${place.scope}\0${place.label}`, () => ({
      keyNames: namesOf(this.failing.rows.key),
      fieldNames: namesOf(ownFields(this.failing)),
      rows: [],
    }));
  }

  private placeOf(labels: (string | null)[]): Place {
    const scope = this.planned.isBucketed ? this.scopes[Number(labels.shift()) - 1] : this.scopes.at(-1);
    return { scope: scope ?? '', label: this.reader.label(this.planned.groups, labels) ?? '' };
  }
}
