import { Delivery } from '../../events/deliveries/entities.js';
import { ColumnsOf, Has, OrNull, Optional } from '../../support/answer.js';
import { PageQuery } from '../shell/dto.js';
import { OptionalText } from '../shell/request.js';

export class RunQuery extends PageQuery {
  @OptionalText() task?: string;
  @OptionalText('queued, running, done, missed or skipped.') state?: string;
}

export class DeliveryQuery extends PageQuery {
  @OptionalText() action?: string;
  @OptionalText('queued, running, sent, dead, unknown or dismissed.') state?: string;
}

export class ReplayRequest {
  @OptionalText('Another action to send it through.') action?: string;
}

export class DeliveryRow extends ColumnsOf(Delivery, 'notice') {
  @Has() about!: string;
  /** The other actions that it could be sent through. */
  @Has([String]) alternatives!: string[];
}

export class SourceRow {
  @Has() name!: string;
  @Has() type!: string;
  @Has() tasks!: number;
  @OrNull(Date) lastRun!: Date | null;
  @Optional() fault?: string;
}

export class TestOutcome {
  @Has() outcome!: string;
}
