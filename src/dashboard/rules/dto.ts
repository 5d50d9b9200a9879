import { OptionalText, Input, idOf } from '../shell/request.js';

export class RuleQuery {
  @OptionalText() group?: string;
  @OptionalText() days?: string;
}

export class ExpectedForm {
  @Input(idOf, { type: Number }) result!: number;
  @Input(Boolean, { type: Boolean }) undo!: boolean;
  @OptionalText() back?: string;
}
