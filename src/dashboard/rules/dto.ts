import { PeriodQuery } from '../shell/dto.js';
import { OptionalText, Input, idOf } from '../shell/request.js';

export class RuleQuery extends PeriodQuery {
  @OptionalText() group?: string;
}

export class ExpectedForm {
  @Input(idOf, { type: Number }) result!: number;
  @Input(Boolean, { type: Boolean }) undo!: boolean;
  @OptionalText() back?: string;
}
