import { isRecord, mapValues } from '../support/collections.js';
import { didYouMean } from '../support/wording.js';
import { optionsOf, type HasConflicts, type OptionInfo, type OptionsClass } from './registry.js';
import { validator } from './validator.js';

export type Path = (string | number)[];

export interface Problem {
  path: Path;
  /** Follows the path, as in `rules.a.min` + `must be a number.` */
  message: string;
}

/** Turns plain data into an options object, adding every fault to `problems`. Undefined if there was any. */
export function readOptions<T extends object>(
  shape: OptionsClass<T>,
  raw: unknown,
  path: Path,
  problems: Problem[],
): T | undefined {
  const before = problems.length;
  const options = readLeniently(shape, raw, path, problems);
  return problems.length === before ? options : undefined;
}

/** Returns the valid keys even if others are not, so that the caller can look for further faults. */
export function readLeniently<T extends object>(
  shape: OptionsClass<T>,
  raw: unknown,
  path: Path,
  problems: Problem[],
): T {
  const options = new shape();
  const values = options as Record<string, unknown>;
  const before = problems.length;
  if (!isRecord(raw)) {
    problems.push({ path, message: 'must be a map of keys and values.' });
    return options;
  }

  const infos = optionsOf(shape);
  for (const [key, value] of Object.entries(raw)) {
    const info = infos.find((candidate) => candidate.key === key);
    const keys = infos.map((known) => known.key);
    if (!info) problems.push({ path: [...path, key], message: `is not a known key. ${didYouMean(key, keys)}` });
    else if (value !== null && value !== undefined) values[key] = readValue(info, value, [...path, key], problems);
  }
  for (const { key, required, help } of infos) {
    const isEmpty = raw[key] === undefined || raw[key] === null || (Array.isArray(raw[key]) && !raw[key].length);
    if (required && isEmpty) problems.push({ path, message: `needs "${key}". ${help}` });
  }
  for (const { property, constraints } of validator.validateSync(options, { forbidUnknownValues: false })) {
    problems.push({ path: [...path, property], message: Object.values(constraints ?? {})[0] ?? 'is not valid.' });
    values[property] = (new shape() as Record<string, unknown>)[property];
  }
  if (problems.length === before) {
    for (const message of (options as Partial<HasConflicts>).conflicts?.() ?? []) problems.push({ path, message });
  }
  return options;
}

function readValue(info: OptionInfo, value: unknown, path: Path, problems: Problem[]): unknown {
  if (info.map) {
    if (!isRecord(value)) problems.push({ path, message: 'must be a map of names and values.' });
    const inner = { ...info, map: false };
    return mapValues(isRecord(value) ? value : {}, (item, name) => readValue(inner, item, [...path, name], problems));
  }
  if (info.list) {
    return [value].flat().map((item, index) => readValue({ ...info, list: false }, item, [...path, index], problems));
  }
  if (info.shape) {
    const raw = info.shorthand && !isRecord(value) ? { [info.shorthand]: value } : value;
    return readLeniently(info.shape, raw, path, problems);
  }
  return coerced(info, value);
}

/** YAML and forms do not know which type an option wants. */
function coerced({ type }: OptionInfo, value: unknown): unknown {
  if (type === 'free' || typeof value === 'object') return value;
  if (type === 'count') return typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  if (type === 'flag') return value === 'true' ? true : value === 'false' ? false : value;
  return String(value);
}
