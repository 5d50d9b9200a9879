import { PickType } from '@nestjs/swagger';
import { ColumnsOf, Has, OrNull } from '../../support/answer.js';
import { Run } from './entities.js';

export class RunRow extends PickType(ColumnsOf(Run), [
  'id',
  'trigger',
  'state',
  'status',
  'slot',
  'startedAt',
  'finishedAt',
  'note',
]) {
  @Has() task!: string;
  /** In milliseconds. */
  @OrNull(Number) took!: number | null;
}
