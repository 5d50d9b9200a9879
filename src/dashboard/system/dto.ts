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
  @OptionalText('queued, held, running, sent, dead, unknown or dismissed.') state?: string;
}

export class ReplayRequest {
  @OptionalText('Another action to send it through.') action?: string;
}

export class ReplayAllRequest {
  @OptionalText('Only those of this action.') action?: string;
}

export class ReplayAllForm extends ReplayAllRequest {
  /** The digest of those that the button spoke of. */
  @OptionalText() seen?: string;
}

export class Replayed {
  @Has() count!: number;
}

export class DeliveryRow extends ColumnsOf(Delivery, 'notice', 'addressed', 'taskIds', 'checkIds') {
  @Has() about!: string;
  /** Whether its action runs something, and does not only tell. */
  @Has() isJob!: boolean;
  /** False if it is about another team's task, and so not the caller's to replay or dismiss. */
  @Has() isOwn!: boolean;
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
