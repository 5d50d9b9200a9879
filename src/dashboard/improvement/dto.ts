import { applyDecorators } from '@nestjs/common';
import { ValidateBy } from 'class-validator';
import { DateTime } from 'luxon';
import { DayScore, Explained, Mover, Span } from '../../monitor/results/dto.js';
import { Has, OrNull, Optional } from '../../support/answer.js';
import { OptionalText } from '../shell/request.js';

const isDay = (text: unknown): boolean =>
  !text || (/^(19|2\d)\d\d-\d\d-\d\d$/.test(String(text)) && DateTime.fromISO(String(text)).isValid);

const Day = (description: string): PropertyDecorator =>
  applyDecorators(
    OptionalText(description),
    ValidateBy(
      { name: 'day', validator: { validate: isDay } },
      { message: '"$property" must be a date such as 2027-03-01.' },
    ),
  );

export class ImprovementQuery {
  @Day('By default, thirty days up to "to".') from?: string;
  @Day('By default, today.') to?: string;
  @Day('By default, the earlier period is as long as the later.') beforeFrom?: string;
  @Day('By default, the day before "from".') beforeTo?: string;
  @OptionalText() owner?: string;
  @OptionalText() task?: string;
}

class Slices {
  @Has([Explained]) dimension!: Explained[];
  @Has([Explained]) owner!: Explained[];
  @Has([Explained]) task!: Explained[];
  @Has([Explained]) field!: Explained[];
}

class FailingRule {
  @Has() task!: string;
  @Has() rule!: string;
  @Has() failed!: number;
  @Has() share!: number;
}

class DayFlow {
  @Has() day!: string;
  @Has() new!: number;
  @Has() fixed!: number;
}

/** Medians, in milliseconds. */
class TimeToFix {
  @OrNull(Number) incidents!: number | null;
  @Has() incidentCount!: number;
  @OrNull(Number) rows!: number | null;
}

class UncoveredColumns {
  @Has() task!: string;
  @Has([String]) columns!: string[];
}

export class Improvement {
  @Has() before!: Span;
  @Has() after!: Span;
  @Optional() target?: number;
  @Has() overall!: Explained;
  @Has([DayScore]) trend!: DayScore[];
  @Has(Slices) by!: Record<keyof Slices, Explained[]>;
  @Has([Mover]) better!: Mover[];
  @Has([Mover]) worse!: Mover[];
  /** The rules with the most failing rows, and their share of all. */
  @Has([FailingRule]) concentration!: FailingRule[];
  @Has([DayFlow]) flow!: DayFlow[];
  @Has() timeToFix!: TimeToFix;
  @Has([UncoveredColumns]) uncovered!: UncoveredColumns[];
}
