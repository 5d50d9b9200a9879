import { defaultsOf, optionsOf, type OptionInfo, type OptionsClass } from '../../../options/registry.js';
import { distinct, isRecord, listOf } from '../../../support/collections.js';
import { type Fields, textOf } from '../../../support/input.js';
import { asLabel } from '../../../support/wording.js';

/** One part of a form. Its `name` is the path of its value, with dots between the steps. */
export interface Control {
  as: 'input' | 'select' | 'flag' | 'lines' | 'checks' | 'sql' | 'group' | 'row';
  name: string;
  label: string;
  help?: string;
  value?: unknown;
  placeholder?: string;
  required?: boolean;
  /** The id of a list of suggestions. */
  list?: string;
  choices?: { value: string; isChosen: boolean }[];
  children?: Control[];
  isOpen?: boolean;
}

/** What the forms can offer, beyond what the options themselves say. */
export type Offers = (info: OptionInfo) => { choices?: readonly string[]; list?: string };

const BLANK_ROWS = 2;
/** A form for an options class, drawn from its own description. */
export function controlsFor(shape: OptionsClass, raw: unknown, prefix: string, offers: Offers): Control[] {
  const defaults = defaultsOf(shape);
  return optionsOf(shape)
    .filter(({ type }) => type !== 'free')
    .map((info) =>
      controlFor(info, isRecord(raw) ? raw[info.key] : undefined, defaults[info.key], `${prefix}${info.key}`, offers),
    );
}

function controlFor(info: OptionInfo, value: unknown, usual: unknown, name: string, offers: Offers): Control {
  const { type, key, help, required, shape, shorthand } = info;
  const base = { name, label: asLabel(key), help, required };
  const rowOf = (children: Control[]): Control => ({ as: 'row', name, label: '', children });
  if (info.map) {
    const blanks = Array.from({ length: BLANK_ROWS }, () => ['', undefined] as const);
    const entries = [...Object.entries(isRecord(value) ? value : {}), ...blanks];
    const valueInfo = { ...info, map: false, key: 'value', help: '' };
    const keyLook = key === 'bind' ? { label: 'Field', list: 'fields' } : { label: 'Name' };
    const children = entries.map(([entry, item], index) => {
      const keyControl: Control = { as: 'input', name: `${name}.${index}.key`, value: entry, ...keyLook };
      const own = controlFor(valueInfo, item, undefined, `${name}.${index}.value`, offers);
      return rowOf([keyControl, ...(own.children ?? [own])].map((control) => ({ ...control, help: undefined })));
    });
    return { ...base, as: 'group', children, isOpen: entries.length > BLANK_ROWS };
  }
  if (shape) {
    const partsOf = (item: unknown, at: string): Control[] => {
      const spelledOut = shorthand && item !== undefined && !isRecord(item) ? { [shorthand]: item } : item;
      return controlsFor(shape, spelledOut, `${at}.`, offers);
    };
    const children = info.list
      ? [...listOf(value), undefined].map((item, index) => rowOf(partsOf(item, `${name}.${index}`)))
      : partsOf(value, name);
    return { ...base, as: 'group', children, isOpen: required || listOf(value).length > 0 };
  }

  const { choices: offered = info.choices, list } = offers(info);
  const chosen = listOf(value).map(String);
  const choices =
    offered &&
    [...new Set([...offered, ...chosen])].map((choice) => ({ value: choice, isChosen: chosen.includes(choice) }));
  const placeholder = listOf(usual).join(', ');
  if (type === 'flag') return { ...base, as: 'flag', value: String(value ?? usual) === 'true' };
  if (choices) return { ...base, as: info.list ? 'checks' : 'select', choices, placeholder };
  if (info.list)
    return { ...base, as: 'lines', value: chosen.join('\n'), placeholder, help: help && `${help} One to a line.` };
  return { ...base, as: type === 'sql' ? 'sql' : 'input', value: chosen[0], placeholder, list };
}

/** The reverse: a posted form as a config would hold it, without what was left empty or at its default. */
export function readControls(shape: OptionsClass, fields: Fields, prefix: string): Record<string, unknown> {
  const defaults = defaultsOf(shape);
  const entries = optionsOf(shape)
    .filter(({ type }) => type !== 'free')
    .map((info) => [info.key, readControl(info, fields, `${prefix}${info.key}`)] as const);
  return Object.fromEntries(
    entries.filter(([key, value]) => value !== undefined && value !== (defaults[key] ?? false)),
  );
}

function readControl(info: OptionInfo, fields: Fields, name: string): unknown {
  const filled = <T extends object>(value: T): T | undefined => (Object.keys(value).length ? value : undefined);
  const inner = Object.keys(fields).filter((key) => key.startsWith(`${name}.`));
  const indexes = (): string[] => distinct(inner.flatMap((key) => /^\d+/.exec(key.slice(name.length + 1)) ?? []));
  if (info.map) {
    const valueAt = (index: string): unknown => readControl({ ...info, map: false }, fields, `${name}.${index}.value`);
    const entries = indexes().map((index) => [textOf(fields[`${name}.${index}.key`]), valueAt(index)] as const);
    return filled(Object.fromEntries(entries.filter(([key, value]) => key && value !== undefined)));
  }
  if (info.shape && info.list)
    return filled(
      indexes().flatMap((index) => readControl({ ...info, list: false }, fields, `${name}.${index}`) ?? []),
    );
  if (info.shape) {
    const nested = filled(readControls(info.shape, fields, `${name}.`));
    return nested && info.shorthand === 'column' && Object.keys(nested).join() === 'column' ? nested.column : nested;
  }
  if (info.type === 'flag') return !!fields[name];
  const texts = listOf(fields[name]).map((text) => textOf(text).replace(/\r\n/g, '\n'));
  if (info.list) return filled(texts.flatMap((text) => text.split('\n')).filter((line) => line.trim()));
  // Space may matter in a pattern or a delimiter, so free text is left as it was typed.
  const text = info.type === 'text' || info.type === 'sql' ? texts[0] : texts[0]?.trim();
  return text ? (info.type === 'count' && /^-?\d+$/.test(text) ? Number(text) : text) : undefined;
}
