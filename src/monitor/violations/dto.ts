import { PickType } from '@nestjs/swagger';
import { ColumnsOf, Has, OrNull, mapOf, CELL } from '../../support/answer.js';
import { StoredViolation, VIOLATION_STATES, type ViolationState } from './entities.js';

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
