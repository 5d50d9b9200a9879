import { Table, Text } from '../options/decorators.js';
import { isRecord } from '../support/collections.js';
import { OtherTable } from './options.js';

export class SchemeTable extends OtherTable {
  @Text('The column of variants.') variant = 'variant';
  @Text('The column of their standard forms.') standard = 'standard';
}

export type Scheme = Record<string, string[]>;

export const InlineScheme = (): PropertyDecorator =>
  Text('Each standard form, with its variants.', { map: true, list: true });
export const SchemeIn = (): PropertyDecorator => Table('A table of variants and their standard forms.', SchemeTable);

/** `scheme` may also name a table, which is then kept under `in`. */
export const withSchemeTable = ({ scheme, ...keys }: Record<string, unknown>): Record<string, unknown> => ({
  ...keys,
  [isRecord(scheme) && typeof (scheme.table ?? scheme.query) === 'string' ? 'in' : 'scheme']: scheme,
});

export function schemeFaults(scheme?: Scheme): string[] {
  const variants = Object.values(scheme ?? {}).flatMap((list) => [...new Set(list)]);
  const isSound = !scheme || (variants.length > 0 && new Set(variants).size === variants.length);
  return isSound ? [] : ['needs variants in its scheme, each under one standard.'];
}
