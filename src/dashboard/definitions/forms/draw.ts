import type { Section } from '../../../definitions/options.js';
import { defaultsOf, optionsOf, type OptionInfo, type OptionsClass } from '../../../options/registry.js';
import { distinct, isRecord, listOf } from '../../../support/collections.js';
import { asLabel } from '../../../support/wording.js';
import type { Control } from './control.js';

/** What the forms can offer, beyond what the options themselves say. */
export type Offers = (info: OptionInfo) => { choices?: readonly string[]; list?: string };

const BLANK_ROWS = 2;

export const askedOptions = (shape: OptionsClass): OptionInfo[] =>
  optionsOf(shape).filter(({ type }) => type !== 'free');

/** A nested option with its keys, also if it was written as a bare value. */
export const spelledOut = ({ shorthand }: OptionInfo, value: unknown): Section =>
  isRecord(value) ? value : shorthand && value !== undefined && value !== null ? { [shorthand]: value } : {};

/** A form for an options class, drawn from its own description. */
export function controlsFor(shape: OptionsClass, raw: Section, prefix: string, offers: Offers): Control[] {
  const defaults = defaultsOf(shape);
  return askedOptions(shape).map((info) =>
    controlFor(info, raw[info.key], defaults[info.key], `${prefix}${info.key}`, offers),
  );
}

/** Few bindings are parts, so what only they need is folded away. */
function partGroup(name: string, children: Control[]): Control[] {
  const isOpen = children.some(({ values }) => values.length);
  const group: Control = { as: 'group', name: `${name}:part`, label: 'Or a part of a field', values: [], isOpen };
  return children.length ? [{ ...group, children }] : [];
}

export function controlFor(info: OptionInfo, value: unknown, usual: unknown, name: string, offers: Offers): Control {
  const { type, key, help, required, shape } = info;
  const base = { name, label: asLabel(key), help, required, values: [] };
  const rowOf = (index: number, children: Control[]): Control => ({
    as: 'row',
    name: `${name}.${index}`,
    label: '',
    values: [],
    children,
  });
  if (info.map) {
    const entries = [
      ...Object.entries(isRecord(value) ? value : {}),
      ...Array.from({ length: BLANK_ROWS }, () => ['', undefined] as const),
    ];
    const keyLook = key === 'bind' ? { label: 'Field', list: 'fields' } : { label: 'Name' };
    const children = entries.map(([entry, item], index) => {
      const keyControl: Control = {
        as: entry.includes('\n') ? 'text' : 'input',
        name: `${name}.${index}.key`,
        values: [entry],
        ...keyLook,
      };
      const own = controlFor({ ...info, map: false, key: 'value' }, item, undefined, `${name}.${index}.value`, offers);
      const all = [keyControl, ...(own.children ?? [own])];
      const folded = key === 'bind' ? all.splice(all.findIndex((one) => one.name === `${own.name}.part`)) : [];
      return rowOf(index, [...all.map((control) => ({ ...control, help: undefined })), ...partGroup(own.name, folded)]);
    });
    return { ...base, as: 'group', children, isOpen: entries.length > BLANK_ROWS };
  }
  if (shape) {
    const partsOf = (item: unknown, at: string): Control[] =>
      controlsFor(shape, spelledOut(info, item), `${at}.`, offers);
    const children = info.list
      ? [...listOf(value), undefined].map((item, index) => rowOf(index, partsOf(item, `${name}.${index}`)))
      : partsOf(value, name);
    return { ...base, as: 'group', children, isOpen: required || listOf(value).length > 0 };
  }
  if (type === 'flag') return { ...base, as: 'flag', values: String(value ?? usual) === 'true' ? ['on'] : [] };

  const { choices: offered = info.choices, list } = offers(info);
  const values = listOf(value).map(String);
  const own = { ...base, values, list, placeholder: listOf(usual).join(', ') };
  const hasBreaks = values.some((text) => /[\r\n]/.test(text));
  // Those that are chosen come first, so that the browser sends them in their own order.
  const choices =
    offered &&
    distinct(info.list ? [...values, ...offered] : [...offered, ...values]).map((one) => ({
      value: one,
      label: one,
      isChosen: values.includes(one),
    }));
  if (choices) return { ...own, as: info.list ? 'checks' : 'select', values: distinct(values), choices };
  if (info.list && list && !hasBreaks)
    return { ...own, as: 'items', values: [...values, ...Array<string>(BLANK_ROWS).fill('')] };
  if (info.list) return { ...own, as: 'lines', values: [values.join('\n')], help: help && `${help} One to a line.` };
  return { ...own, as: type === 'sql' ? 'sql' : hasBreaks ? 'text' : 'input' };
}
