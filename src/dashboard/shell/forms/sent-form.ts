import type { Request } from 'express';
import { isRecord } from '../../../support/collections.js';
import { attemptNow } from '../../../support/errors.js';
import { textOf } from '../../../support/input.js';
import { localPath } from '../reply.js';

/** What a browser has sent, without its CSRF token. */
export interface SentForm {
  action: string;
  fields: [name: string, value: string][];
}

export const pathOf = (address: string): string => address.replace(/[?#].*/, '');

export const valuesIn = ({ fields }: SentForm, name: string): string[] =>
  fields.flatMap(([own, value]) => (own === name ? value : []));

/** The address of the page that the form was on, which the `csrf` partial puts into it. */
export const pageOf = (form: SentForm): string => localPath(valuesIn(form, '_page')[0], '');

/** Nothing is kept of a form with a password. */
export function sentForm({ method, body, query, originalUrl }: Request): SentForm {
  const given: unknown = method === 'POST' ? body : query;
  const entries = Object.entries(isRecord(given) ? given : {}).filter(([name]) => name !== '_csrf');
  const hasPassword = entries.some(([name]) => name === 'password');
  const fields = entries
    .filter(([name]) => !hasPassword || name === '_page')
    .flatMap(([name, values]) => [values].flat().map((value): [string, string] => [name, textOf(value)]));
  return { action: localPath(originalUrl), fields };
}

/** Browsers name the origin of every post, and the guard has refused any that is not ours. */
export const isFromOwnPage = ({ method, headers }: Request): boolean => method === 'POST' && !!headers.origin;

/** Reads a form back that has gone through the sign-in page as JSON. */
export function keptForm(json: unknown): SentForm | undefined {
  const parsed = attemptNow((): unknown => JSON.parse(textOf(json)));
  const { action, fields } = parsed.ok && isRecord(parsed.value) ? parsed.value : ({} as Record<string, unknown>);
  if (!localPath(action, '') || !Array.isArray(fields)) return undefined;
  const pairs = fields.filter((field): field is unknown[] => Array.isArray(field));
  return { action: localPath(action), fields: pairs.map(([name, value]) => [textOf(name), textOf(value)]) };
}
