import { isRecord } from '../../support/collections.js';
import { attemptNow, UserError } from '../../support/errors.js';
import { PageQuery } from '../shell/dto.js';
import { Input, ListInput, OptionalText, SearchText, TextInput } from '../shell/request.js';

export class CoverageQuery extends PageQuery {
  @SearchText("A part of a table's name.") q?: string;
}

export class TableQuery {
  @OptionalText() source?: string;
  @OptionalText() table?: string;
}

function parsed(raw: unknown): unknown {
  const read = attemptNow((): unknown => JSON.parse(String(raw)));
  if (read.ok && isRecord(read.value)) return read.value;
  throw new UserError('The form has no task in it. Open the suggestions again.');
}

export class WatchForm {
  @TextInput() name!: string;
  /** As it was shown. Another look at the table might suggest other rules. */
  @Input(parsed, { type: String }) body!: unknown;
  @ListInput('email') sensitive!: string[];
}
