import { FALSE_WORDS, isIsoTime, TRUE_WORDS } from '../fields/field-sql.js';
import type { FieldType } from '../sql/column.js';
import { NUMBER } from '../support/exact.js';

const TESTS: Record<FieldType, (text: string) => boolean> = {
  text: () => true,
  // MySQL's booleans are integers.
  integer: (text) => /^([-+]?\d+|true|false)$/i.test(text),
  number: (text) => NUMBER.test(text),
  boolean: (text) => [...TRUE_WORDS, ...FALSE_WORDS].includes(text.toLowerCase()),
  date: (text) => text.length === 10 && isIsoTime(text),
  timestamp: isIsoTime,
};

/** Whether a column of the type can take the text as it stands, with nothing to guess and nothing lost. */
export const isOfType = (text: string, type: FieldType): boolean => TESTS[type](text);
