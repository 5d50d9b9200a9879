import { cached } from '../support/collections.js';

/** What an option holds. Binding, forms, the JSON Schema and permissions all read this. */
export type OptionType =
  | 'text'
  | 'sql'
  | 'field'
  | 'metric'
  | 'number'
  | 'count'
  | 'flag'
  | 'choice'
  | 'threshold'
  | 'duration'
  | 'table'
  | 'nested'
  | 'free';

export type OptionsClass<T extends object = object> = new () => T;

export interface Traits {
  required?: boolean;
  /** Takes a list; one value stands for a list of one. */
  list?: boolean;
  /** Takes a map from names to values. */
  map?: boolean;
  /** For a number: it says what is measured, so results under another value are not comparable. */
  measures?: boolean;
  /** Returns what is wrong with one value, in words that follow the option's name. */
  check?: (value: string) => string | undefined;
}

export interface OptionInfo extends Traits {
  key: string;
  type: OptionType;
  help: string;
  choices?: readonly string[];
  shape?: OptionsClass;
  /** For a nested option: the key that a bare value stands for. */
  shorthand?: string;
}

/** An options class may report faults that involve several of its keys. */
export interface HasConflicts {
  conflicts(): string[];
}

const declared = new Map<unknown, OptionInfo[]>();
const listed = new Map<OptionsClass, readonly OptionInfo[]>();

export function declareOption(owner: unknown, info: OptionInfo): void {
  listed.clear();
  declared.set(owner, [...(declared.get(owner) ?? []), info]);
}

/** A class's own options first, then those it inherits. */
export const optionsOf = (shape: OptionsClass): readonly OptionInfo[] =>
  cached(listed, shape, () => withInherited(shape));

function withInherited(shape: OptionsClass): OptionInfo[] {
  const all: OptionInfo[] = [];
  for (let owner: unknown = shape; owner; owner = Object.getPrototypeOf(owner))
    all.push(...(declared.get(owner) ?? []));
  return all.filter((info, index) => all.findIndex(({ key }) => key === info.key) === index);
}

export function defaultsOf(shape: OptionsClass): Record<string, unknown> {
  return { ...new shape() };
}

/** Every value of one type in an options object, those of nested options included. */
export function valuesOfType(options: object, type: OptionType): unknown[] {
  return optionsOf(options.constructor as OptionsClass).flatMap((info) => {
    const values = itemsOf(info, (options as Record<string, unknown>)[info.key]);
    if (info.type === type) return values;
    return info.type === 'nested' ? values.flatMap((value) => valuesOfType(value as object, type)) : [];
  });
}

/** The single values of an option, whether it holds one, a list or a map. */
export function itemsOf(info: Traits, value: unknown): unknown[] {
  if (value === undefined) return [];
  const values = info.map && typeof value === 'object' ? Object.values(value ?? {}) : [value];
  return info.list ? values.flat() : values;
}
