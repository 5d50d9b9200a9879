import { IsIn, IsOptional } from 'class-validator';
import { ONLY, type ViolationFilter } from '../../monitor/violations/violation.repository.js';
import { Has } from '../../support/answer.js';
import { UserError } from '../../support/errors.js';
import { filterOf, textsOf } from '../../support/input.js';
import { type PageQuery, PageNumber } from '../shell/dto.js';
import { OptionalText, Input, Prose, SearchText, TextInput } from '../shell/request.js';

class Filter implements Omit<ViolationFilter, 'within'> {
  @OptionalText() task?: string;
  @OptionalText() rule?: string;
  @OptionalText('new, open, returned, accepted, fixed or all. By default, all that fail.') state?: string;
  @SearchText() assignee?: string;
  @SearchText('Text to find in the key or the fields, in any case.') search?: string;
}

export class ViolationQuery extends Filter implements PageQuery {
  @PageNumber('From 1.') page?: number;
  @PageNumber('50 by default, and at most 500.') limit?: number;
}

export const idsOf = (raw: unknown): number[] =>
  textsOf(raw).flatMap((id) => (/^\d{1,15}$/.test(id) ? Number(id) : []));

export class Choice extends Filter {
  @Input(idsOf, { type: [Number] }) ids!: number[];
  @Input(Boolean, { type: Boolean, description: 'Every row that matches the filter, in place of "ids".' })
  all!: boolean;
  @Input((raw) => idsOf(raw)[0], {
    type: Number,
    description: 'With "all": leaves out rows with a higher id, which came later.',
  })
  upTo?: number;
  @Input(filterOf, { enum: ONLY, description: 'Leaves the other rows as they are.' })
  @IsOptional()
  @IsIn(ONLY, { message: `"only" must be one of: ${ONLY.join(', ')}.` })
  only?: ViolationFilter['only'];

  get chosen(): Omit<ViolationFilter, 'within'> {
    if (!this.all && !this.ids.length) throw new UserError('Choose some rows, or all that match the filter.');
    return this.all ? { ...this, ids: undefined } : { ids: this.ids, only: this.only };
  }
}

export class AcceptRequest extends Choice {
  @Prose('a reason') reason!: string;
  @TextInput('2027-03-31') until!: string;
}

export class AssignRequest extends Choice {
  @Prose('a name', 0) to!: string;
}

/** The page's one form, whose buttons share the ticks. */
export class DecisionForm extends Choice {
  /** Absent where Enter was pressed. */
  @OptionalText() intent?: string;
  @Prose('a reason', 0) reason!: string;
  @TextInput() until!: string;
  @Prose('a name', 0) to!: string;
  @TextInput() seen!: string;
  /** The digest of the question that was answered. */
  @OptionalText() confirmed?: string;
  /** Whether earlier acceptances or assignees are overwritten. */
  @Input(Boolean, { type: Boolean }) replace!: boolean;
}

export class Changed {
  @Has() changed!: number;
}
