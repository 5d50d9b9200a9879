import { isDeepStrictEqual } from 'node:util';
import type { Section } from '../../definitions/options.js';
import { groupBy, withoutUndefined } from '../../support/collections.js';
import { freeName, plural } from '../../support/wording.js';
import { nameOf } from '../suggest/suggestion.js';
import type { Tried } from '../try-drafts.js';
import type { Proposal } from './watch-tables.js';

/** One item of a task's `rules`. */
export interface Entry {
  value: unknown;
  comment?: string;
}

/** In a larger table, rules on rows look at each window alone. */
const LARGEST_READ_WHOLE = 1_000_000;
const FEWEST_SHARING = 3;
/** A shorter one is as quickly said as named. */
const SHORT_RULE = 55;
/** These look at the whole table, or at windows, by themselves. */
const OWN_SCOPE = ['anomaly', 'freshness', 'schema', 'unique'];

const withoutField = ({ field, ...rest }: Section): Section => rest;
const likenessOf = ({ label, rule, reason }: Tried): string => JSON.stringify([label, withoutField(rule), reason]);
const plain = (name: string): string => name.replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 150);

function isDefinedAs(definition: unknown, rule: Section): boolean {
  const { each, ...rest } = { ...(definition as Section) };
  return !each === !rule.field && isDeepStrictEqual(rest, withoutField(rule));
}

/** The rules that several tables have alike, to be defined once. */
export function sharedRules(proposals: Proposal[]): { name: string; rule: Section; reason: string }[] {
  const uses = proposals.flatMap(({ rules, table }) => rules.map((draft) => ({ draft, table })));
  const taken = new Set<string>();
  return [...groupBy(uses, ({ draft }) => likenessOf(draft)).values()]
    .filter((same) => new Set(same.map(({ table }) => table)).size >= FEWEST_SHARING)
    .filter(([{ draft }]) => !draft.rule.field || JSON.stringify(withoutField(draft.rule)).length > SHORT_RULE)
    .sort((a, b) => b.length - a.length)
    .map(([{ draft }]) => {
      const { label, rule, reason } = draft;
      const detail =
        label === 'found' ? `_in_${(rule.in as Section).table}` : label === 'plausible' ? `_to_${rule.max}` : '';
      const name = freeName(plain(label + detail), taken);
      taken.add(name);
      // A definition must be whole, so it has the first table's field until a task names its own.
      return {
        name,
        rule: withoutUndefined({ kind: rule.kind, each: rule.field && [rule.field], ...withoutField(rule) }),
        reason,
      };
    });
}

/** Rules that differ only in their field are one entry. One that is among the `shared` is used, and not repeated. */
export function entriesOf({ rules, rows, isPartial, task }: Proposal, hasWindow: boolean, shared: Section): Entry[] {
  const isLarge = isPartial || rows > LARGEST_READ_WHOLE;
  // A share that holds for the table need not hold for each window.
  const kept = rules.filter(({ rule }) => !(hasWindow && isLarge && rule.failAbove));
  const taken = new Set(task.checks.flatMap(({ aliases }) => aliases));
  const alike = groupBy(kept, (draft) => (draft.finding || !draft.rule.field ? draft : likenessOf(draft)));
  return [...alike.values()].map((same) => {
    const [first] = same;
    const { rule, label, reason, flagged } = first;
    const body = withoutField(rule);
    const use = Object.keys(shared).find((name) => isDefinedAs(shared[name], rule));
    const each = same.length > 1 || (use && rule.field) ? same.map((one) => one.rule.field) : undefined;
    const wanted = plain(each || !rule.field ? (use ?? label) : nameOf(first));
    const name = freeName(wanted, { has: (one) => taken.has(one) || (one !== use && Object.hasOwn(shared, one)) });
    taken.add(name);
    const isWhole = hasWindow && !OWN_SCOPE.includes(String(rule.kind)) && (!isLarge || rule.kind === 'change');
    const place = { field: each ? undefined : rule.field, each };
    const value = withoutUndefined({
      ...(use
        ? { name: name === use ? undefined : name, use, ...place }
        : { name, kind: rule.kind, ...place, ...body }),
      scope: isWhole ? 'table' : undefined,
    });
    const today =
      first.finding &&
      (flagged ? `It flagged ${plural(flagged, 'row')} when it was suggested.` : 'It failed when it was suggested.');
    const comment = [use ? undefined : reason, today].filter(Boolean).join(' ') || undefined;
    return { value: Object.keys(value).length === 1 ? use : value, comment };
  });
}
