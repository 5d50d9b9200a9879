import type { ColumnProfile, Profile } from '../../profiling/profile/profile.js';
import type { Suggestion, Suggestions } from '../../profiling/suggest-rules.js';
import { FIELD_TYPES, type FieldType } from '../../sql/column.js';
import { Has, Optional, mapOf, ANY_JSON, OrNull } from '../../support/answer.js';
import { idOf, Input, ListInput, OptionalId, OptionalText } from '../shell/request.js';

export class ProfileRequest {
  /** Reads only so many of the table's first rows. */
  @OptionalId() sample?: number;
}

export class ProfileForm extends ProfileRequest {
  /** `suggestions` leads on to those. */
  @OptionalText() next?: string;
}

export class ProfileQuery {
  @OptionalId() id?: number;
}

export class ComparisonQuery extends ProfileQuery {
  @OptionalId() against?: number;
}

export class SuggestionsRequest {
  @ListInput('orders_id_unique') names!: string[];
}

export class SuggestionsForm extends SuggestionsRequest {
  @Input(idOf, { type: Number }) profile!: number;
}

export class Accepted {
  @Has() accepted!: number;
}

class Counted {
  @Has() value!: string;
  @Has() count!: number;
}

class Patterns {
  @Has([Counted]) byCharacter!: Counted[];
  @Has([Counted]) byWord!: Counted[];
}

class ProfiledColumn implements ColumnProfile {
  @Has() name!: string;
  @Has() nativeType!: string;
  @Has(FIELD_TYPES) type!: FieldType;
  @Optional() meaning?: string;
  @Optional([String]) partOf?: string[];
  @Has() isPersonal!: boolean;
  @Has() isEstimated!: boolean;
  @Has() count!: number;
  @Has() missing!: number;
  @Has() invalid!: number;
  @Has() distinct!: number;
  @Optional(String, 'or null') min?: string | null;
  @Optional(String, 'or null') max?: string | null;
  @Optional() mean?: number;
  @Optional() deviation?: number;
  @Optional() outliers?: number;
  @Optional(mapOf({ type: 'number' })) percentiles?: Record<string, number>;
  @Optional([Number]) histogram?: number[];
  @Has([Counted]) disguised!: Counted[];
  @Has([Counted]) commonest!: Counted[];
  @Has() patterns!: Patterns;
}

class Dependency {
  @Has() from!: string;
  @Has() to!: string;
  @Has() holds!: number;
}

class Overlap {
  @Has() column!: string;
  @Has() task!: string;
  @Has() key!: string;
  @Has() share!: number;
}

class TableProfile implements Profile {
  @Has() task!: string;
  @Has() at!: string;
  @Has() rows!: number;
  @Has() isSample!: boolean;
  @Has([ProfiledColumn]) columns!: ProfiledColumn[];
  @Has({ type: 'array', items: { type: 'array', items: { type: 'string' } } }) keys!: string[][];
  @Has([Dependency]) dependencies!: Dependency[];
  @Has([Overlap]) overlaps!: Overlap[];
}

class SuggestedRule implements Suggestion {
  @Has() name!: string;
  @Has(ANY_JSON) rule!: Suggestion['rule'];
  @Has() reason!: string;
  @OrNull(Number) flagged!: number | null;
}

class SuggestedRules implements Suggestions {
  @Has([SuggestedRule]) rules!: SuggestedRule[];
  @Has([String]) personal!: string[];
  @Optional([String]) enforced?: string[];
}

export class ProfileAnswer {
  @Has() id!: number;
  @Has() profile!: TableProfile;
  @Has() suggestions!: SuggestedRules;
}
