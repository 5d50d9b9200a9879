import { Has, OrNull } from '../../support/answer.js';
import { textOf } from '../../support/input.js';
import { localPath } from './reply.js';
import { Input, OptionalText } from './request.js';

const wholeNumber = (raw: unknown): number | undefined =>
  /^[1-9]\d{0,6}$/.test(textOf(raw)) ? Number(raw) : undefined;

export const PageNumber = (description: string): PropertyDecorator => Input(wholeNumber, { type: Number, description });

export class PageQuery {
  @PageNumber('From 1.') page?: number;
  @PageNumber('50 by default, and at most 500.') limit?: number;
}

export class BackForm {
  /** The page that the form was on. An address that leads elsewhere counts as not given. */
  @Input((raw) => localPath(raw, '') || undefined, { type: String }) back?: string;
}

export class ConfirmedForm {
  /** Set by the button of a `Confirmation`. */
  @Input(Boolean, { type: Boolean }) confirmed!: boolean;
}

export class Paged<T> {
  items!: T[];
  @Has() page!: number;
  /** Null on the last page. */
  @OrNull(Number) next!: number | null;
  @OrNull(Number) previous!: number | null;
}

export function PageOf(Item: new () => object): new () => object {
  class Answer extends Paged<object> {
    @Has([Item]) override items: object[] = [];
  }
  return Object.defineProperty(Answer, 'name', { value: `PageOf${Item.name}` });
}

export class Done {
  @Has() done!: boolean;
}

export class Fault {
  @Has() error!: string;
}

export class PeriodQuery {
  @OptionalText('7, 30, 90 (the default) or 365.') days?: string;
}
