import { BUILT_IN_METRICS } from '../../metrics/metrics.js';
import { readLeniently, readOptions, type Path, type Problem } from '../../options/read.js';
import { optionsOf, valuesOfType } from '../../options/registry.js';
import { RULE_KINDS } from '../../rules/index.js';
import type { RuleKind } from '../../rules/kind.js';
import type { OtherTable, RuleOptions } from '../../rules/options.js';
import { fillPlaceholders } from '../../sql/placeholders.js';
import { isRecord, sum } from '../../support/collections.js';
import type { Check } from '../config.js';
import { RuleUse, type Section } from '../options.js';
import { nameFault, pluginFor, requireKnown, type Library } from './library.js';

const USE_KEYS = optionsOf(RuleUse).map(({ key }) => key);
const MOST_CHECKS = 10_000;
const LARGEST = 20 * 1024 * 1024;
const TOO_MANY = `unfolds to more than ${MOST_CHECKS} rules, which is the limit for one task.`;
const TOO_LARGE = `unfolds to more than ${LARGEST >> 20} MB of rules, which is the limit for one task.`;

/** One definition's share of a rule. A `use` lays its own keys over those of the rule that it uses. */
interface Layer {
  path: Path;
  use: RuleUse;
  keys: Section;
  /** A name given to a set, which becomes the prefix of its members' names. */
  prefix?: string;
}

export interface BoundRules {
  checks: Check[];
  /** Names that events may refer to although they give no check: disabled and faulty rules. */
  idle: string[];
}

/** Unfolds a list of rules, rule sets, `use` and `each` into checks. */
export function bindRules(entries: [unknown, Path][], library: Library, problems: Problem[]): BoundRules {
  const bound: BoundRules = { checks: [], idle: [] };
  let [steps, size] = [0, 0];
  let excess: string | undefined;

  function apply(entry: unknown, path: Path, above: Layer[], trail: string[]): void {
    if (++steps >= 10 * MOST_CHECKS) excess ??= TOO_MANY;
    if (excess) return;
    const layer = layerOf(isRecord(entry) ? entry : { use: entry ?? '' }, path, problems);
    const layers = [layer, ...above];
    const { use: used, name } = layer.use;
    bound.idle.push(...[used, name].filter((known) => known !== undefined));
    if (used === undefined) {
      const each = layers.findLast(({ use }) => use.each)?.use.each;
      const count = each ? sum(each.map((name) => library.fieldSets.get(name)?.length ?? 1)) : 1;
      size += count * JSON.stringify(layers.map(({ keys, use }) => [keys, use.bind])).length;
      excess = bound.checks.length + count > MOST_CHECKS ? TOO_MANY : size > LARGEST ? TOO_LARGE : undefined;
      return void (excess ?? bound.checks.push(...checksOf(layers, trail, library, problems)));
    }

    const members = library.ruleSets.get(used);
    if (trail.includes(used)) problems.push({ path, message: `goes in a circle: ${[...trail, used].join(' → ')}.` });
    else if (members) {
      const shared = { ...layer, use: { ...layer.use, name: undefined }, prefix: name };
      members.forEach((member, index) =>
        apply(member, ['ruleSets', used, index], [shared, ...above], [...trail, used]),
      );
    } else if (library.rules.has(used)) {
      const rule = library.rules.get(used);
      if (isRecord(rule)) apply({ ...rule, name: used }, ['rules', used], layers, [...trail, used]);
      else problems.push({ path: ['rules', used], message: 'must be a map, such as { kind: required, field: id }.' });
    } else
      requireKnown(used, [...library.rules.keys(), ...library.ruleSets.keys()], 'rule or rule set', path, problems);
  }

  for (const [entry, path] of entries) apply(entry, path, [], []);
  if (excess) problems.push({ path: entries[0]?.[1] ?? [], message: excess });
  return bound;
}

function layerOf(raw: Section, path: Path, problems: Problem[]): Layer {
  const part = (isUse: boolean): Section =>
    Object.fromEntries(Object.entries(raw).filter(([key]) => USE_KEYS.includes(key) === isUse));
  return { path, use: readLeniently(RuleUse, part(true), path, problems), keys: part(false) };
}

/** `layers` go from the rule's own definition outward. */
function checksOf(layers: Layer[], trail: string[], library: Library, problems: Problem[]): Check[] {
  const [own] = layers as [Layer];
  const outermost = <K extends keyof RuleUse>(key: K): RuleUse[K] | undefined =>
    layers.findLast(({ use }) => use[key] !== undefined)?.use[key];
  const { kind: kindName, ...keys } = Object.assign({}, ...layers.map((layer) => layer.keys)) as Section;
  const found: Problem[] = [];
  const kind = pluginFor(RULE_KINDS, { kind: kindName }, 'kind', [], found);
  const prefix = layers.reduce((inner, layer) => (layer.prefix ? `${layer.prefix}.${inner}` : inner), '');
  const fields = outermost('each')?.flatMap((name) => library.fieldSets.get(name) ?? name);
  if (fields && keys.field !== undefined)
    found.push({ path: ['field'], message: 'cannot stand beside "each". Remove one.' });
  // The name goes into SQL as a placeholder, and must not be able to end it.
  if (JSON.stringify(keys).includes('{field}') && fields?.some((field) => /[{}'":,]/.test(field))) {
    found.push({
      path: ['each'],
      message: 'has a field with a brace, quote, colon or comma in its name. Bind that column to a plainer name.',
    });
  }
  if (fields?.length === 0) found.push({ path: ['each'], message: 'has no fields.' });

  const ruleName =
    prefix + (outermost('name') ?? [kindName, keys.metric, fields ? undefined : keys.field].filter(Boolean).join('_'));
  const naming = layers.findLast(({ use }) => use.name !== undefined);
  const rule = naming?.path.length === 2 && naming.path[0] === 'rules' ? naming.use.name : undefined;
  const former = naming?.use.was ?? layers.at(-1)?.use.was;
  const definitions = [...trail, ...(outermost('each') ?? []).filter((name) => library.fieldSets.has(name))];
  const checks = (fields ?? [undefined]).flatMap((field): Check | [] => {
    const options =
      kind && readRuleOptions(kind, field === undefined ? keys : withField(kind, keys, field), library, found);
    const suffix = field === undefined ? '' : `.${field}`;
    const fault = kind && nameFault(ruleName + suffix);
    if (fault) found.push({ path: [], message: fault });
    if (!kind || !options) return [];
    return {
      name: ruleName + suffix,
      was: former && prefix + former + suffix,
      namedAfter: rule === undefined ? undefined : [prefix, rule, suffix],
      definitions,
      places: layers.map(({ path }) => path),
      aliases: [ruleName + suffix, ruleName, ...trail.filter((name) => library.ruleSets.has(name))],
      kind,
      options,
      dimension: options.dimension ?? kind.dimension,
      bind: Object.assign({}, ...layers.map(({ use }) => use.bind)) as Check['bind'],
    };
  });

  for (const { path, message } of found) {
    const layer = layers.findLast((candidate) => Object.hasOwn(candidate.keys, String(path[0]))) ?? own;
    problems.push({ path: [...layer.path, ...path], message });
  }
  return layers.every(({ use }) => use.enabled) ? checks : [];
}

/** Under `each`, a kind without a `field` option gets the field as `{field}` in its SQL. */
function withField(kind: RuleKind, keys: Section, field: string): Section {
  const infos = optionsOf(kind.Options);
  const filled = Object.entries(keys).map(([key, value]) => {
    const isSql = typeof value === 'string' && infos.some((info) => info.key === key && info.type === 'sql');
    return [key, isSql ? fillPlaceholders(value, (name) => `{${name === 'field' ? field : name}}`) : value];
  });
  return { ...(Object.fromEntries(filled) as Section), ...(infos.some(({ key }) => key === 'field') && { field }) };
}

function readRuleOptions(
  kind: RuleKind,
  keys: Section,
  library: Library,
  problems: Problem[],
): RuleOptions | undefined {
  const metrics = [...BUILT_IN_METRICS, ...Object.keys(library.metrics)];
  const takesMetric = optionsOf(kind.Options).some(({ type }) => type === 'metric');
  if (
    takesMetric &&
    typeof keys.metric === 'string' &&
    !requireKnown(keys.metric, metrics, 'metric', ['metric'], problems)
  )
    return undefined;
  const options = readOptions(kind.Options, kind.normalize?.(keys) ?? keys, [], problems);
  for (const { source } of options ? (valuesOfType(options, 'table') as OtherTable[]) : []) {
    if (source) requireKnown(source, library.sourceNames, 'source', [], problems);
  }
  return options;
}
