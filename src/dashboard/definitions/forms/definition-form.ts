import { VERSIONED_SECTIONS, type VersionedSection } from '../../../definitions/config.js';
import { adminOnlyReason, needsSql } from '../../../definitions/edit/privileges.js';
import {
  FieldDefinition,
  MetricDefinition,
  RootOptions,
  RuleUse,
  TaskOptions,
  type Section,
} from '../../../definitions/options.js';
import { BUILT_IN_METRICS } from '../../../metrics/metrics.js';
import { Field } from '../../../options/decorators.js';
import { defaultsOf, type OptionsClass } from '../../../options/registry.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { isRecord, listOf, withoutUndefined } from '../../../support/collections.js';
import { NotFound } from '../../../support/errors.js';
import type { Fields } from '../../../support/input.js';
import type { Control } from './control.js';
import { controlsFor, type Offers } from './draw.js';
import { editsIn } from './read.js';
import { editedRules, ruleListControl } from './rule-list.js';
import { scheduleControls, withWrittenSchedule } from './schedule.js';

export function sectionOf(text: unknown): VersionedSection {
  const section = VERSIONED_SECTIONS.find((name) => name === text);
  if (!section) throw new NotFound(`Definitions are under one of: ${VERSIONED_SECTIONS.join(', ')}.`);
  return section;
}

class FieldList {
  @Field('The fields in the set.', { list: true }) members?: string[];
}

export const PREFIX = 'o.';
const SUGGESTED: Record<string, string> = { column: 'columns', table: 'tables', dependsOn: 'tasks', each: 'sets' };
/** Only meaningful where a rule is written in place. */
const NOT_ASKED = ['name', 'use'];
const SELDOM_NEEDED =
  'where groupBy scope dimension bind enabled query tables timezone timeout waitFor retryAfter openAfter remindAfter allowEmpty ledgerLimit consolidate encoding delimiter decimal headerRow footerRows sheet widths pick unitRows repeatedHeaders multilineCells records'.split(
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
    ruleSets: [],
    tasks: [TaskOptions],
    rules: kind ? [kind.Options, RuleUse] : [RuleUse],
  }[section];
}

/** What a task takes from `defaults`. Bindings are merged with its own, and so are never its to change. */
function inheritedBy(section: VersionedSection, { defaults }: RootOptions): Section {
  return section === 'tasks' ? { ...defaults, bind: undefined } : {};
}

/** A definition as a map of options, in their usual spelling. */
function optionsIn(section: VersionedSection, body: unknown): Section {
  if (section === 'fieldSets') return { members: body };
  if (section === 'ruleSets') return { rules: body };
  return isRecord(body) ? (kindOf(body)?.normalize?.(body) ?? body) : {};
}

/** A rename keeps the history without `was`, so that is shown only where it is written, to be taken out. */
const isAsked = (key: string, own: Section): boolean => (key === 'was' ? key in own : !NOT_ASKED.includes(key));

const hasRules = (section: VersionedSection): boolean => section === 'tasks' || section === 'ruleSets';

function offersOf(root: RootOptions): Offers {
  return ({ key, type }) => {
    if (type === 'metric') return { choices: [...BUILT_IN_METRICS, ...Object.keys(root.metrics)] };
    if (key === 'source') return { choices: Object.keys(root.sources) };
    if (key === 'do') return { choices: Object.keys(root.actions) };
    return { list: SUGGESTED[key] ?? (type === 'field' ? 'fields' : undefined) };
  };
}

export function formFor(
  section: VersionedSection,
  body: unknown,
  root: RootOptions,
  now: Date,
): { main: Control[]; more: Control[] } {
  const [own, inherited] = [optionsIn(section, body), inheritedBy(section, root)];
  const drawn = { ...inherited, ...own };
  const keyOf = ({ name }: Control): string => name.slice(PREFIX.length);
  const controls = shapesOf(section, body)
    .flatMap((shape) => controlsFor(shape, drawn, PREFIX, offersOf(root)))
    .filter((control) => isAsked(keyOf(control), own))
    .sort((a, b) => Number(!!b.required) - Number(!!a.required))
    .flatMap((control) =>
      keyOf(control) === 'schedule'
        ? scheduleControls(control.values[0], String(drawn.timezone ?? root.timezone), now)
        : control,
    )
    .concat(hasRules(section) ? ruleListControl(listOf(drawn.rules)) : [])
    .map((control) =>
      inherited[keyOf(control)] === undefined || keyOf(control) in own
        ? control
        : { ...control, help: ['From the defaults.', control.help].join(' ') },
    );
  const isMain = (control: Control): boolean =>
    !SELDOM_NEEDED.includes(keyOf(control)) ||
    drawn[keyOf(control)] !== undefined ||
    (section === 'tasks' && keyOf(control) === 'bind');
  return { main: controls.filter(isMain), more: controls.filter((control) => !isMain(control)) };
}

/** `start`, which the form was drawn from, with just what has been edited. */
export function bodyFrom(section: VersionedSection, start: unknown, posted: Fields, root: RootOptions): unknown {
  const [own, inherited, fields] = [optionsIn(section, start), inheritedBy(section, root), withWrittenSchedule(posted)];
  const drawn = { ...inherited, ...own };
  const rules = hasRules(section) ? editedRules(listOf(drawn.rules), fields) : undefined;
  const edits = shapesOf(section, start)
    .flatMap((shape) => Object.entries(editsIn(shape, drawn, fields, PREFIX, offersOf(root))))
    .filter(([key]) => isAsked(key, own))
    .concat(rules ? [['rules', rules.length ? rules : undefined]] : []);
  if (!edits.length) return start;
  // To leave a key out would bring back what the task inherits, so there it is spelled out as none.
  const none = (key: string): unknown =>
    inherited[key] === undefined ? undefined : (defaultsOf(TaskOptions)[key] ?? null);
  const body = withoutUndefined({
    ...own,
    ...Object.fromEntries(edits.map(([key, value]) => [key, value ?? none(key)])),
  });
  return section === 'fieldSets' ? (body.members ?? []) : section === 'ruleSets' ? (body.rules ?? []) : body;
}

/** Whether a new definition like this would need SQL. */
export const isForAdmins = (section: VersionedSection, body: unknown): boolean =>
  !!adminOnlyReason({}, body) || shapesOf(section, body).some(needsSql);
