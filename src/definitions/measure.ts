import { fieldsBehind } from '../fields/bindings.js';
import type { Binding, FieldSpec } from '../fields/bound-table.js';
import { optionsOf, valuesOfType, type OptionType } from '../options/registry.js';
import { RULE_KINDS } from '../rules/index.js';
import { readOptionsOf } from '../sources/files/read-options.js';
import { isCode, tokensOf } from '../sql/lexer.js';
import { placeholdersIn } from '../sql/placeholders.js';
import { digestOf } from '../support/digest.js';
import { fieldsOfCheck } from './bind/check-fields.js';
import { usesWindow, type Check, type Task } from './config.js';
import type { Section } from './options.js';

/** Everything in the definitions that decides a check's results. A change to what is `decisive` is a new version. */
export interface Spec {
  rule?: Section & { kind: string };
  on?: { source: string; table?: string; query?: string; where?: string };
  fields?: Record<string, FieldSpec>;
  bind?: Section;
  metrics?: Record<string, string>;
}

/** Which part of its table a check sees. A change to it is a new version too. */
export interface Extent {
  window?: { field: string; size: string; isCurrent: boolean };
  sheet?: string;
  pick?: string;
  decimal?: string;
  /** How the fields are read that the check reaches only through its task's filter or window, or through a binding. */
  indirect?: Record<string, unknown>;
}

export function specOf(check: Check, task: Task): Spec {
  const { source, table, query, where } = task.options;
  const only = <T>(all: Record<string, T>, names: unknown[]): Record<string, T> | undefined => {
    const entries = Object.entries(all).filter(([name]) => names.includes(name));
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  const fields = fieldsOfCheck(check, task);
  return {
    rule: { kind: check.kind.name, ...check.options },
    on: { source, table, query, where },
    fields: only(task.naming.fields, fields),
    bind: only({ ...task.naming.bind, ...check.bind }, fields),
    metrics: only(task.metrics, valuesOfType(check.options, 'metric')),
  };
}

export function extentOf(check: Check, task: Task): Extent {
  const { sheet, pick, decimal } = readOptionsOf(task.options);
  const table = { sheet, pick: pick === 'latest' ? pick : undefined };
  if (check.kind.ignoresRows) return table;
  const window = usesWindow(check) ? task.options.window : undefined;
  return {
    ...table,
    window: window && { field: window.field, size: window.size, isCurrent: !window.offset },
    decimal,
    indirect: indirectFields(check, task, window?.field),
  };
}

function indirectFields(check: Check, task: Task, windowField?: string): Extent['indirect'] {
  const bind = new Map(Object.entries({ ...task.naming.bind, ...check.bind }));
  const namesIn = (sql = ''): string[] => placeholdersIn(sql).map(({ name }) => name);
  const direct = fieldsOfCheck(check, task);
  const all = new Set([...direct, ...namesIn(task.options.where), ...(windowField ? [windowField] : [])]);
  for (const field of all) for (const name of fieldsBehind(bind.get(field))) all.add(name);
  const readings = [...all]
    .filter((field) => !direct.includes(field))
    .sort()
    .flatMap((field) => {
      const { type, format, missing } = task.naming.fields[field] ?? {};
      return type || missing || bind.has(field)
        ? [[field, { type, format, missing, ...bind.get(field) }] as const]
        : [];
    });
  return readings.length ? Object.fromEntries(readings) : undefined;
}

/** Options of these types say what is measured. The rest say how it is judged, or describe it. */
const MEASURING: OptionType[] = ['field', 'metric', 'sql'];

const withoutLayout = (sql: unknown): unknown =>
  typeof sql === 'string'
    ? tokensOf(sql)
        .filter(isCode)
        .map(({ text }) => text)
    : sql;

/** The same for two versions of a check just when the results of one can be held against those of the other. */
export function measureOf({ rule, on, fields = {}, bind, metrics = {} }: Spec, extent: Extent): string {
  const kind = RULE_KINDS.find(({ name }) => name === rule?.kind);
  const infos = kind ? optionsOf(kind.Options) : [];
  const options = infos
    .filter(({ type }) => MEASURING.includes(type))
    .map(({ key, type }) => (type === 'metric' && metrics[String(rule?.[key])]) || rule?.[key]);
  // Only those that are set, so that a check without any has the measure that it was stored with.
  const numbers = infos.flatMap(({ key, measures }) =>
    measures && rule?.[key] !== undefined ? Number(rule[key]) : [],
  );
  const readings = Object.entries(fields).flatMap(([name, { type, format, missing }]) =>
    (type || missing) && !kind?.keepsRows ? [[name, type, format, missing]] : [],
  );
  const bindings = Object.entries(bind ?? {}).sort(([a], [b]) => a.localeCompare(b));
  const ofRows = kind?.ignoresRows ? [] : [...[on?.where, ...options].map(withoutLayout), readings.sort(), bindings];
  const parts = [rule?.kind, on?.source, on?.table, withoutLayout(on?.query), extent, ofRows, ...numbers];
  return digestOf(parts);
}

export const measureOfCheck = (check: Check, task: Task): string =>
  measureOf(specOf(check, task), extentOf(check, task));

/** Without what only describes a check or files it, which makes no new version. */
export function decisive({ rule, fields, ...rest }: Spec): Spec {
  const bare = <T extends object>(options: T): T => ({
    ...options,
    description: undefined,
    dimension: undefined,
    owner: undefined,
    runbook: undefined,
  });
  return {
    ...rest,
    rule: rule && bare(rule),
    fields: fields && Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, bare(field)])),
  };
}

export interface KeyPart {
  name: string;
  binding?: Binding;
}

/** Rows that were kept under one key cannot be held against those under another. */
export const keyOfTask = ({ options, naming }: Task): KeyPart[] =>
  options.key.map((name) => ({ name, binding: Object.hasOwn(naming.bind, name) ? naming.bind[name] : undefined }));
