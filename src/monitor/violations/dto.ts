import { PickType } from '@nestjs/swagger';
import { ColumnsOf, Has, OrNull, mapOf, CELL } from '../../support/answer.js';
import { StoredDistinction, StoredViolation, VIOLATION_STATES, type ViolationState } from './entities.js';

export class ViolationRow extends PickType(ColumnsOf(StoredViolation), [
  'id',
  'firstSeen',
  'fixedAt',
  'acceptedUntil',
  'acceptedBy',
  'reason',
  'assignee',
]) {
  @Has() task!: string;
  @Has() rule!: string;
  @OrNull(String) group!: string | null;
  @Has(VIOLATION_STATES) state!: ViolationState;
  @Has(mapOf(CELL)) key!: Record<string, string | null>;
  @Has(mapOf(CELL)) fields!: Record<string, string | null>;
  @Has() lastSeen!: Date;
}

export class Cluster {
  @Has() task!: string;
  @Has() rule!: string;
  @Has() size!: number;
  /** The first of a large one. */
  @Has([ViolationRow]) rows!: ViolationRow[];
  /** The id of a row in the rule's next cluster. */
  @OrNull(Number) next!: number | null;
}

class SidedRow {
  @Has(mapOf(CELL)) key!: Record<string, string | null>;
  @Has() side!: number;
}

export class DistinctionRow extends PickType(ColumnsOf(StoredDistinction), ['id', 'author', 'at']) {
  @Has() task!: string;
  @Has() rule!: string;
  @Has([SidedRow]) rows!: SidedRow[];
}
