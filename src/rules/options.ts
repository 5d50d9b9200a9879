import { partFaults, WHOLES } from '../fields/parts/wholes.js';
import { Choice, Field, Nested, oneOf, Sql, Text, Threshold } from '../options/decorators.js';
import { TakesReadOptions } from '../sources/files/read-options.js';
import { globFault } from '../support/glob.js';
import { webAddressFault } from '../support/http.js';

const DIMENSIONS = [
  'accuracy',
  'completeness',
  'consistency',
  'validity',
  'uniqueness',
  'timeliness',
  'stability',
] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const Runbook = (): PropertyDecorator =>
  Text('The address of a page on what to do when it fails.', { check: webAddressFault });

export class RuleOptions {
  @Text('What the rule is for, in words.') description?: string;
  @Text("Who answers for it, in place of the task's owner.") owner?: string;
  @Runbook() runbook?: string;
  @Sql('Checks only the rows that meet this condition.') where?: string;
  @Choice('The dimension of quality that it counts toward.', DIMENSIONS) dimension?: Dimension;
  @Choice('The worst status that it can reach.', ['fail', 'warn']) severity: 'fail' | 'warn' = 'fail';
  @Choice("Whether it sees the task's window or the whole table.", ['window', 'table']) scope?: 'window' | 'table';
  declare groupBy?: string[];
}

export class GroupedOptions extends RuleOptions {
  @Field('Judges each group of rows apart.', { list: true }) override groupBy?: string[];
}

export const FailAbove = (): PropertyDecorator =>
  Threshold('Fails above this count or share of rows. The default is 0, unless warnAbove stands alone.');
export const WarnAbove = (): PropertyDecorator => Threshold('Warns above this count or share of rows.');

export class RowOptions extends GroupedOptions {
  @FailAbove() failAbove?: string;
  @WarnAbove() warnAbove?: string;
}

export class FieldOptions extends RowOptions {
  @Field('The field to check.', { required: true }) field!: string;
}

/** For kinds that take `field` or `fields`. */
export class FieldsOptions extends RowOptions {
  @Field('The field to check.') field?: string;
  @Field('Several fields, checked together.', { list: true }) fields?: string[];

  conflicts(): string[] {
    return this.fields?.length === 0 ? ['has no "fields".'] : oneOf(this, 'field', 'fields');
  }
}

export const fieldsOf = ({ field, fields }: FieldsOptions): string[] => [field, fields].flatMap((one) => one ?? []);

const signFault = (sign: string): string | undefined =>
  /^(?:[^"\p{C}]|[\t\n])$/u.test(sign) ? undefined : 'must be one character, other than a double quote.';

export class BindingOptions {
  @Text('The column that holds the field.') column?: string;
  @Sql('SQL that gives the field, to clean or split a value.') sql?: string;
  @Text('Which part of another field it is, such as family, town, domain, a key or a position.') part?: string;
  @Field('The field that it is a part of.') of?: string;
  @Choice('What that field holds.', Object.keys(WHOLES)) as?: keyof typeof WHOLES;
  @Text('For a phone: the country of numbers that have no calling code, such as GB.', {
    check: (code) => (/^[a-z]{2}$/i.test(code) ? undefined : 'must be a country code, such as GB or US.'),
  })
  country?: string;
  @Text('For pairs or a list: the character between the items.', { check: signFault }) separator?: string;
  @Text('For pairs: the character between a key and its value. The default is =.', { check: signFault })
  equals?: string;

  conflicts(): string[] {
    const faults = partFaults(this);
    return faults.length ? faults : oneOf(this, 'column', 'sql', 'part');
  }
}

export const Bindings = (): PropertyDecorator =>
  Nested('The column, SQL or part behind each field. An unbound field is the column of its name.', BindingOptions, {
    map: true,
    shorthand: 'column',
  });

/** A table that a rule compares with its task's own. */
@TakesReadOptions
export class OtherTable {
  @Text("The source that holds it. The default is the task's.") source?: string;
  @Text('A table, view, file or glob.', { check: globFault }) table?: string;
  @Sql('A SELECT in place of a table.') query?: string;
  @Sql('Uses only the rows that meet this condition.') where?: string;
  @Bindings() bind?: Record<string, BindingOptions>;

  conflicts(): string[] {
    return oneOf(this, 'table', 'query');
  }
}
