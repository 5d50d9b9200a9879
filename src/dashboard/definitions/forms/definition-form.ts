import { VERSIONED_SECTIONS, type Config, type VersionedSection } from '../../../definitions/config.js';
import { FieldDefinition, MetricDefinition, RuleUse, TaskOptions, type Section } from '../../../definitions/options.js';
import { BUILT_IN_METRICS } from '../../../metrics/metrics.js';
import { Field, Text } from '../../../options/decorators.js';
import type { OptionsClass } from '../../../options/registry.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { isRecord } from '../../../support/collections.js';
import { NotFound } from '../../../support/errors.js';
import type { Fields } from '../../../support/input.js';
import { controlsFor, readControls, type Control, type Offers } from './controls.js';

export const SECTION_NOUNS: Record<VersionedSection, string> = {
  rules: 'rule',
  tasks: 'task',
  ruleSets: 'rule set',
  fields: 'field',
  fieldSets: 'field set',
  metrics: 'metric',
};

export function sectionOf(text: unknown): VersionedSection {
  const section = VERSIONED_SECTIONS.find((name) => name === text);
  if (!section) throw new NotFound(`Definitions are under one of: ${VERSIONED_SECTIONS.join(', ')}.`);
  return section;
}

class FieldList {
  @Field('The fields in the set.', { list: true }) members?: string[];
}

class RuleList {
  @Text('The rules and rule sets to apply.', { list: true }) rules?: string[];
}

const PREFIX = 'o.';
const SUGGESTED: Record<string, string> = { column: 'columns', table: 'tables' };
/** Set by renaming, or only meaningful where a rule is written in place. */
const NOT_ASKED = ['name', 'use', 'was'];
const SELDOM_NEEDED =
  'where groupBy scope dimension bind enabled query tables timezone timeout waitFor retryAfter openAfter remindAfter allowEmpty ledgerLimit consolidate encoding delimiter decimal headerRow footerRows sheet widths pick'.split(
    ' ',
  );

export const kindOf = (body: unknown): (typeof RULE_KINDS)[number] | undefined =>
  RULE_KINDS.find(({ name }) => isRecord(body) && name === body.kind);

function shapesOf(section: VersionedSection, body: unknown): OptionsClass[] {
  const kind = kindOf(body);
  return {
    fields: [FieldDefinition],
    metrics: [MetricDefinition],
    fieldSets: [FieldList],
    ruleSets: [RuleList],
    tasks: [TaskOptions, RuleList],
    rules: kind ? [kind.Options, RuleUse] : [RuleUse],
  }[section];
}

/** Rules that are written in place have no form. They are kept as they are. */
const rulesOf = (section: VersionedSection, body: unknown): unknown[] =>
  [section === 'ruleSets' ? body : (body as Section | undefined)?.rules].flat().filter(Boolean);

export function formFor(
  section: VersionedSection,
  body: unknown,
  own: string,
  { root }: Config,
  columns: string[],
): { main: Control[]; more: Control[] } {
  const normal = isRecord(body) ? (kindOf(body)?.normalize?.(body) ?? body) : {};
  const raw = { ...normal, members: body, rules: rulesOf(section, body).filter((rule) => typeof rule === 'string') };
  const allRules = [...Object.keys(root.ruleSets), ...Object.keys(root.rules)];
  const otherRules = allRules.filter((name) => name !== own || section === 'tasks');
  const offers: Offers = ({ key, type, list, help }) => {
    if (type === 'metric') return { choices: [...BUILT_IN_METRICS, ...Object.keys(root.metrics)] };
    if (key === 'source') return { choices: Object.keys(root.sources) };
    if (key === 'do') return { choices: Object.keys(root.actions) };
    if (help.startsWith('The rules and rule sets')) return { choices: otherRules };
    if (type === 'field' && list && columns.length)
      return { choices: [...(key === 'each' ? Object.keys(root.fieldSets) : []), ...columns] };
    return { list: type === 'field' ? 'fields' : SUGGESTED[key] };
  };
  const controls = shapesOf(section, body).flatMap((shape) => controlsFor(shape, raw, PREFIX, offers));
  const keyOf = ({ name }: Control): string => name.slice(PREFIX.length);
  const asked = controls
    .filter((control) => !NOT_ASKED.includes(keyOf(control)))
    .sort((a, b) => Number(!!b.required) - Number(!!a.required));
  const isMain = (control: Control): boolean =>
    !SELDOM_NEEDED.includes(keyOf(control)) ||
    keyOf(control) in normal ||
    (section === 'tasks' && keyOf(control) === 'bind');
  return { main: asked.filter(isMain), more: asked.filter((control) => !isMain(control)) };
}

type PostedForm = { kind?: string; was?: string; controls: Fields };

/** `start` is the definition that the form was drawn from. */
export function bodyFrom(section: VersionedSection, form: PostedForm, start: unknown): unknown {
  const kind = section === 'rules' && form.kind ? { kind: form.kind } : {};
  const parts = shapesOf(section, kind).map((shape) => readControls(shape, form.controls, PREFIX));
  const { members, rules, ...read } = Object.assign({}, ...parts) as Section;
  const before = rulesOf(section, start);
  const ticked = (rules ?? []) as unknown[];
  const listed = [
    ...before.filter((rule) => typeof rule !== 'string' || ticked.includes(rule)),
    ...ticked.filter((rule) => !before.includes(rule)),
  ];
  if (section === 'fieldSets') return members ?? [];
  if (section === 'ruleSets') return listed;
  const { was, ...rest } = isRecord(start) ? start : ({} as Section);
  // A rule that builds on another has no kind of its own, and so keeps the options that it overrides.
  const inherited =
    section === 'rules' && !kind.kind ? { ...rest, each: undefined, bind: undefined, enabled: undefined } : {};
  const kept = { rules: listed.length ? listed : undefined, was: form.was ? was : undefined };
  return JSON.parse(JSON.stringify({ ...inherited, ...kind, ...read, ...kept }));
}
