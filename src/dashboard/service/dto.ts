import { PickType } from '@nestjs/swagger';
import type { EarlierFault } from '../../engine/judge/earlier.js';
import { StoredResult } from '../../monitor/results/entities.js';
import type { CheckPast, LastBaseline, LedgerWithExceptions, StoreBasics } from '../../monitor/runs/store-reader.js';
import type { Progress } from '../../monitor/tasks/entities.js';
import { Has, ANY_JSON, Optional, ColumnsOf } from '../../support/answer.js';
import { UserError } from '../../support/errors.js';
import { Input } from '../shell/request.js';

export class Healthy {
  @Has(['ok']) status!: 'ok';
}

function parsed(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    throw new UserError('This is for the command line, which sends "request" as JSON.');
  }
}

export class CommandQuery {
  @Input(parsed, { type: String, required: true, description: 'JSON.' }) request!: unknown;
}

export class BasicsAnswer implements StoreBasics {
  @Has(ANY_JSON) definitions!: StoreBasics['definitions'];
  @Has(ANY_JSON) listings!: StoreBasics['listings'];
  @Optional() maskKey?: string;
}

export class PastAnswer implements CheckPast {
  @Has(ANY_JSON) history!: CheckPast['history'];
  @Has(ANY_JSON) attendance!: CheckPast['attendance'];
}

export class BaselineAnswer implements LastBaseline {
  @Optional() checkId?: number;
  @Optional(ANY_JSON) snapshot?: LastBaseline['snapshot'];
}

export class ChunkAnswer {
  @Has() base64!: string;
}

export class ExceptionsAnswer implements LedgerWithExceptions {
  @Has() rule!: string;
  @Has() keyShape!: string;
  @Has(ANY_JSON) entries!: LedgerWithExceptions['entries'];
  @Has(ANY_JSON) distinctions!: LedgerWithExceptions['distinctions'];
}

export class FaultAnswer extends PickType(ColumnsOf(StoredResult), ['at', 'label', 'status', 'failed', 'value']) {
  @Has() rule!: string;
  @Has(ANY_JSON) bounds!: EarlierFault['bounds'];
  @Has() isMarked!: boolean;
}

export class ProgressAnswer implements Progress {
  @Optional() cut?: string;
  @Optional() isRecut?: boolean;
  @Optional() watchedFrom?: number;
  @Optional(ANY_JSON) watermark?: Progress['watermark'];
}
