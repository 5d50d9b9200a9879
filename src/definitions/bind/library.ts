import { BUILT_IN_METRICS } from '../../metrics/metrics.js';
import { readLeniently, readOptions, type Path, type Problem } from '../../options/read.js';
import type { OptionsClass } from '../../options/registry.js';
import { isRecord, mapValues } from '../../support/collections.js';
import { didYouMean } from '../../support/wording.js';
import { FieldDefinition, MetricDefinition, type RootOptions, type Section } from '../options.js';

/** The definitions that tasks draw on. */
export interface Library {
  fields: Record<string, FieldDefinition>;
  fieldSets: Map<string, string[]>;
  metrics: Record<string, string>;
  rules: Map<string, unknown>;
  ruleSets: Map<string, unknown[]>;
  sourceNames: string[];
}

export function readLibrary(root: RootOptions, problems: Problem[]): Library {
  const lists = (section: 'fieldSets' | 'ruleSets'): [string, unknown[]][] =>
    Object.entries(root[section]).map(([name, items]) => {
      const isValid =
        Array.isArray(items) &&
        (section === 'ruleSets' || (items.length > 0 && items.every((item) => typeof item !== 'object')));
      if (!isValid) problems.push({ path: [section, name], message: 'must be a list of names, such as [a, b].' });
      return [name, isValid ? items : []];
    });
  for (const name of Object.keys(root.metrics).filter((metric) => BUILT_IN_METRICS.includes(metric))) {
    problems.push({ path: ['metrics', name], message: 'has the name of a built-in metric. Choose another.' });
  }
  for (const name of Object.keys(root.ruleSets).filter((set) => Object.hasOwn(root.rules, set))) {
    problems.push({ path: ['ruleSets', name], message: 'has the name of a rule. Choose another.' });
  }
  return {
    fields: mapValues(root.fields, (raw, name) =>
      readLeniently(FieldDefinition, raw ?? {}, ['fields', name], problems),
    ),
    fieldSets: new Map(lists('fieldSets').map(([name, fields]) => [name, fields.map(String)])),
    metrics: mapValues(
      root.metrics,
      (raw, name) => readLeniently(MetricDefinition, raw, ['metrics', name], problems).sql,
    ),
    rules: new Map(Object.entries(root.rules)),
    ruleSets: new Map(lists('ruleSets')),
    sourceNames: Object.keys(root.sources),
  };
}

/** Finds the plug-in that a definition names under `key`. */
export function pluginFor<P extends { name: string }>(
  plugins: P[],
  raw: unknown,
  key: string,
  path: Path,
  problems: Problem[],
): P | undefined {
  const names = plugins.map(({ name }) => name);
  const wanted = isRecord(raw) ? raw[key] : undefined;
  if (wanted === undefined) problems.push({ path, message: `needs "${key}", one of: ${names.join(', ')}.` });
  else requireKnown(String(wanted), names, key, [...path, key], problems);
  return plugins.find(({ name }) => name === wanted);
}

/** Reads a source or an action: its `type` says which other keys it takes. */
export function readTyped<P extends { name: string; Options: OptionsClass }>(
  plugins: P[],
  raw: unknown,
  path: Path,
  problems: Problem[],
): { type: P; options: InstanceType<P['Options']> } | undefined {
  const type = pluginFor(plugins, raw, 'type', path, problems);
  const { type: _, ...rest } = (raw ?? {}) as Section;
  const options = type && readOptions(type.Options, rest, path, problems);
  return type && options && { type, options: options as InstanceType<P['Options']> };
}

export function requireKnown(
  name: string,
  known: Iterable<string>,
  what: string,
  path: Path,
  problems: Problem[],
): boolean {
  const names = [...known];
  if (!names.includes(name))
    problems.push({ path, message: `names the unknown ${what} "${name}". ${didYouMean(name, names)}` });
  return names.includes(name);
}

export function nameFault(name: string): string | undefined {
  // eslint-disable-next-line no-control-regex
  return /^[^\u0000-\u001f]{1,200}$/.test(name) && !/^\.+$/.test(name) && name.trim() === name
    ? undefined
    : 'needs a name of 1 to 200 characters, on one line.';
}
