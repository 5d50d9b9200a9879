import { MATCH_TYPES, SENSITIVITIES, type MatchType, type Sensitivity } from '../../../matching/match-code.js';
import { Choice, Field, Nested, oneOf } from '../../../options/decorators.js';
import { distinct, isRecord } from '../../../support/collections.js';
import { RowOptions } from '../../options.js';
import { InlineScheme, schemeFaults, SchemeIn, withSchemeTable, type Scheme, type SchemeTable } from '../../scheme.js';

const MOST_SIMILAR = 30;

export class Match {
  @Field('The field to compare.', { required: true }) field!: string;
  @Choice('What it holds.', MATCH_TYPES) as: MatchType = 'text';
  @InlineScheme() scheme?: Scheme;
  @SchemeIn() in?: SchemeTable;

  conflicts(): string[] {
    return [...schemeFaults(this.scheme), ...(this.scheme && this.in ? oneOf(this, 'scheme', 'in') : [])];
  }
}

class MatchList {
  @Nested('Fields that must all match.', Match, { required: true, list: true, shorthand: 'field' }) match!: Match[];
}

export class DuplicatesOptions extends RowOptions {
  @Nested('Fields by which rows are weighed. Their weights are learned.', Match, { list: true, shorthand: 'field' })
  similar?: Match[];
  @Nested('Fields that must all match.', Match, { list: true, shorthand: 'field' }) match?: Match[];
  @Nested('Several such lists, of which one must match.', MatchList, { list: true, shorthand: 'match' })
  any?: MatchList[];
  @Choice('How unlike two values may be. Higher finds more.', SENSITIVITIES) sensitivity: Sensitivity = 'medium';

  conflicts(): string[] {
    const { similar = [] } = this;
    if ((this.similar ?? this.match ?? this.any)?.length === 0) return ['has nothing to match.'];
    if (similar.length > MOST_SIMILAR) return [`can have at most ${MOST_SIMILAR} fields under "similar".`];
    if (distinct(similar.map(({ field }) => field)).length < similar.length)
      return ['has a field twice under "similar".'];
    return oneOf(this, 'similar', 'match', 'any');
  }
}

export const listsOf = ({ any, match, similar = [] }: DuplicatesOptions): Match[][] =>
  any?.map((list) => list.match) ?? [match ?? similar];

function normalMatches(matches: unknown): unknown {
  if (Array.isArray(matches)) return matches.map(normalMatches);
  if (!isRecord(matches)) return matches;
  if (matches.match) return { ...matches, match: normalMatches(matches.match) };
  return matches.scheme ? withSchemeTable(matches) : matches;
}

/** YAML gives `any` as lists within a list. */
export function normalize({ any, match, similar, ...keys }: Record<string, unknown>): Record<string, unknown> {
  const lists = Array.isArray(any) ? any.map((list: unknown) => (Array.isArray(list) ? { match: list } : list)) : any;
  return { ...keys, any: normalMatches(lists), match: normalMatches(match), similar: normalMatches(similar) };
}
