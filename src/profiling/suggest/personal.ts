import type { Section } from '../../definitions/options.js';
import { freeName } from '../../support/wording.js';
import { isPersonalName, spaced } from '../profile/meaning.js';

/**
 * What makes a task's columns sensitive. One such as `email` is so in every table. One such as `name` is bound to a
 * field of the task's own, which leaves its namesakes alone.
 */
export function sensitiveFields(
  task: string,
  personal: string[],
  taken: string[],
): { fields: Section; bind: Record<string, string> } {
  const names = new Set(taken.map((name) => name.toLowerCase()));
  const ownName = (column: string): string =>
    freeName(`${task}_${column}`.replace(/[^\p{L}\p{N}]+/gu, '_').toLowerCase(), names);
  const fields = personal.map((column) => [isPersonalName(column) ? column : ownName(column), column] as const);
  return {
    fields: Object.fromEntries(fields.map(([field]) => [field, { sensitive: true }])),
    bind: Object.fromEntries(fields.filter(([field, column]) => field !== column)),
  };
}

const PERSON_OR_SECRET =
  / by$|(^| )(assigned to|owner|assignee|author|manager|driver|operator|reviewer|approver|user|login|(api|access|secret|private|license|licence) ?key)$/;

/** Whether a value of this column may be written into a config. People come and go, too, so no list of them is closed. */
export const mayBeQuoted = (column: string, value: string): boolean =>
  !PERSON_OR_SECRET.test(spaced(column)) && !/\w@\w[\w-]*\.\w/.test(value);
