import { listOf } from '../../../support/collections.js';
import { textOf, type Fields } from '../../../support/input.js';

/** One part of a form. Its `name` is the path of its value, with dots between the steps. */
export interface Control {
  as: 'input' | 'select' | 'flag' | 'text' | 'sql' | 'lines' | 'items' | 'checks' | 'group' | 'row';
  name: string;
  label: string;
  help?: string;
  /** What the browser sends for it if nobody touches it. */
  values: string[];
  placeholder?: string;
  required?: boolean;
  /** The id of a list of suggestions. */
  list?: string;
  choices?: { value: string; label: string; isChosen: boolean }[];
  children?: Control[];
  isOpen?: boolean;
  /** What is wrong with it, or doubtful. */
  faults?: string[];
}

export const allControls = (controls: Control[]): Control[] =>
  controls.flatMap((one) => [one, ...allControls(one.children ?? [])]);

/** What was sent under a name, with the line ends of the config. */
export const sentAs = (fields: Fields, name: string): string[] =>
  listOf(fields[name]).map((text) => textOf(text).replace(/\r\n?/g, '\n'));

/** Whether the form has come back with something else in it, or in any of its parts, than it was drawn with. */
export function isEdited(control: Control, fields: Fields): boolean {
  const filled = (texts: string[]): string => JSON.stringify(texts.filter(Boolean));
  return allControls([control]).some(
    ({ name, values, children }) =>
      !children && filled(sentAs(fields, name)) !== filled(sentAs({ [name]: values }, name)),
  );
}
