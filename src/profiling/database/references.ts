import { spaced } from '../profile/meaning.js';
import { isIdentifier, isOwnKeyName, thingIn, thingNamedBy } from '../suggest/names.js';
import type { Column, Draft } from '../suggest/suggestion.js';

/** What is kept of a column, to find its references once every table has been seen. */
export interface Link {
  name: string;
  /** Some of its different values. */
  values: string[];
  /** For whole numbers. */
  range?: [low: number, high: number];
}

/** A table that others may refer to. */
export interface Parent {
  table: string;
  rows?: number;
  key: Link;
}

/** With more orphans, a column means something else. Without a name to go by, there may be next to none. */
const MOST_ORPHANS = { byName: 0.05, byGuess: 0.002 };
const FEWEST_VALUES = 30;
const STAFF = /^(employee|staff|user|agent)$/;
const ROLE =
  /(^| )(rep|representative|manager|supervisor|agent|assignee|reports to|assigned to|(created|updated|approved) by)$/;
const DETAIL = /^(line|item|detail|position|line item)$/;
const POSITION = /(^| )(line|seq|sequence|position|pos)( |$)/;

/** Undefined for a column that can be no key, or must not be kept. */
export function linkOf({ profile, coded }: Column, most: number): Link | undefined {
  const { name, type, min, max, isPersonal, distinct } = profile;
  if (isPersonal || !distinct || (type !== 'integer' && type !== 'text')) return undefined;
  const stride = Math.ceil(coded.values.length / most);
  const values = coded.values.filter((value, index) => index % stride === 0 && value.length <= 40);
  return { name, values, range: type === 'integer' ? [Number(min), Number(max)] : undefined };
}

const squeezed = (words: string): string => words.replaceAll(' ', '');
const schemaOf = (table: string): string => table.slice(0, Math.max(0, table.lastIndexOf('.')));

/** Finds which table a column refers to, by its name or else by its values. */
export class ReferenceFinder {
  private readonly parents: (Parent & { thing: string; known: Set<string> })[];

  constructor(parents: Parent[]) {
    this.parents = parents.map((one) => ({ ...one, thing: thingIn(one.table), known: new Set(one.key.values) }));
  }

  /** The source is yet to confirm each. */
  draftsFor(table: string, links: Link[]): Draft[] {
    return links.flatMap((link) => {
      const named = this.byName(table, link);
      const parent = named ?? this.byRole(table, link) ?? this.byValues(table, link);
      if (!parent) return [];
      return {
        label: 'found',
        rule: { kind: 'reference', field: link.name, in: { table: parent.table, column: parent.key.name } },
        reason: `Its ${named ? 'name and ' : ''}values are those of the key of ${parent.table}.`,
        mostFailing: named ? MOST_ORPHANS.byName : MOST_ORPHANS.byGuess,
      };
    });
  }

  /** For a table such as `order_lines`, by its name or its key: the rule that no order is without them. */
  draftOnHead(table: string, links: Link[], key: string[]): { head: string; draft: Draft } | undefined {
    const [found] = links.flatMap((link) => {
      const parent = this.byName(table, link);
      const isNumbered = key.length === 2 && key.includes(link.name) && key.some((name) => POSITION.test(spaced(name)));
      const isDetail = parent && (isNumbered || DETAIL.test(thingIn(table).replace(`${thingIn(parent.table)} `, '')));
      return isDetail && Number(parent.rows) >= FEWEST_VALUES ? { parent, link } : [];
    });
    if (!found) return undefined;
    const { parent, link } = found;
    const rule = { kind: 'reference', field: parent.key.name, in: { table, column: link.name } };
    const reason = `Every row has some in ${table}.`;
    return { head: parent.table, draft: { label: `has_${thingIn(table)}`, rule, reason, mostFailing: 0 } };
  }

  private byName(table: string, { name }: Link): Parent | undefined {
    const named = thingNamedBy(name);
    if (!named || (isOwnKeyName(name, table) && squeezed(named) === squeezed(thingIn(table)))) return undefined;
    const others = this.parents.filter((one) => one.table !== table);
    const namesakes = others.filter(({ thing }) => squeezed(named) === squeezed(thing) || named.endsWith(` ${thing}`));
    const sharing = others.filter(({ key }) => isIdentifier(name) && spaced(key.name) === spaced(name));
    const closeness = (one: (typeof others)[number]): number =>
      2 * one.thing.length + Number(schemaOf(one.table) === schemaOf(table));
    return namesakes.sort((a, b) => closeness(b) - closeness(a))[0] ?? (sharing.length === 1 ? sharing[0] : undefined);
  }

  private byRole(table: string, { name }: Link): Parent | undefined {
    const named = thingNamedBy(name);
    if (named === 'parent' || named === `parent ${thingIn(table)}`)
      return this.parents.find((one) => one.table === table);
    const staff = ROLE.test(named) ? this.parents.filter(({ thing }) => STAFF.test(thing)) : [];
    return staff.find((one) => one.table === table) ?? (staff.length === 1 ? staff[0] : undefined);
  }

  /** Small numbers are among any table's ids, so they must fill the range of just one. */
  private byValues(table: string, { name, values, range }: Link): Parent | undefined {
    if (values.length < (range ? FEWEST_VALUES : 3) || isOwnKeyName(name, table) || (range && !isIdentifier(name)))
      return undefined;
    const fitting = this.parents.filter(({ table: other, rows, key, known }) => {
      if (other === table || !rows || !range !== !key.range) return false;
      if (range && key.range) {
        const slack = (key.range[1] - key.range[0]) / 20;
        return (
          range[0] >= key.range[0] &&
          range[1] <= key.range[1] &&
          range[0] < key.range[0] + slack &&
          range[1] > key.range[1] - slack
        );
      }
      const expected = (values.length * known.size) / rows;
      return values.filter((value) => known.has(value)).length >= Math.max(3, expected / 2);
    });
    return fitting.length === 1 ? fitting[0] : undefined;
  }
}
