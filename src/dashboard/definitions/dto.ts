import { PickType, type ApiPropertyOptions } from '@nestjs/swagger';
import { VERSIONED_SECTIONS, type VersionedSection } from '../../definitions/config.js';
import type { Result } from '../../engine/result.js';
import { BULK_EDITS } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionVersion } from '../../monitor/config/entities.js';
import { CatalogueEntry } from '../../monitor/tasks/entities.js';
import { ANY_JSON, Has, Optional, ColumnsOf, OrNull } from '../../support/answer.js';
import { attemptNow, UserError } from '../../support/errors.js';
import { textOf, type Fields } from '../../support/input.js';
import { STATUSES, type Status } from '../../support/status.js';
import { BackForm, PageQuery } from '../shell/dto.js';
import { Input, ListInput, OptionalId, OptionalText, TextInput } from '../shell/request.js';
import { ResultReport, ResultRow } from '../tasks/dto.js';
import { sectionOf } from './forms/definition-form.js';

const DEEPEST = 12;

const isTooDeep = (value: unknown, left = DEEPEST): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (!left || Object.values(value).some((inner) => isTooDeep(inner, left - 1)));

function definitionOf(raw: unknown): object {
  if (typeof raw === 'object' && raw && !isTooDeep(raw)) return raw;
  throw new UserError('Send the definition as "body", just as a config would hold it.');
}

function parsed(json: string): unknown {
  const found = attemptNow((): unknown => JSON.parse(json));
  return found.ok ? found.value : undefined;
}

export class SectionPath {
  @Input(sectionOf, { enum: VERSIONED_SECTIONS, required: true }) section!: VersionedSection;
}

export class DefinitionPath extends SectionPath {
  @TextInput() name!: string;
}

export class DefinitionQuery extends PageQuery {
  @OptionalText('A part of its name.') q?: string;
  @OptionalText() table?: string;
  @OptionalText() field?: string;
  @OptionalText() kind?: string;
  @OptionalText() owner?: string;
}

export class SectionQuery extends DefinitionQuery {
  @Input((raw) => sectionOf(raw ?? 'rules'), { enum: VERSIONED_SECTIONS }) section!: VersionedSection;
}

export class TablesQuery extends PageQuery {
  @OptionalText('A part of its name.') q?: string;
  /** With a rule set, tables are ticked to get it. Without, one is picked for a new task. */
  @OptionalText() set?: string;
}

export class PickForm {
  @TextInput() table!: string;
}

export class ChangeQuery extends PageQuery {
  @Input((raw) => (raw ? sectionOf(raw) : undefined), { enum: VERSIONED_SECTIONS }) section?: VersionedSection;
  @OptionalText() name?: string;
}

export class DraftRequest {
  @Input(definitionOf, {
    ...ANY_JSON,
    required: true,
    example: { kind: 'required', field: 'id' },
  } as ApiPropertyOptions)
  body!: object;
  @Input((raw) => Number(raw) || 0, {
    type: Number,
    description: 'The version that you read, or 0. A stale one gives 409.',
  })
  basedOn!: number;
  @OptionalText('Its name so far, to rename it.') was?: string;
  @OptionalText('A task that is to get this rule or rule set.') addTo?: string;
}

export class TrialRequest extends DraftRequest {
  @OptionalText('The task to try a rule on.') on?: string;
}

export class RemovalQuery {
  @Input(Number, { type: Number, required: true }) basedOn!: number;
  @Input((raw) => raw === 'true', { type: Boolean, description: 'For a field that is in use.' }) confirmed!: boolean;
}

export class RevertRequest {
  /** The definition's last version that you have seen. If it has a later one, the answer is 409. */
  @OptionalId() basedOn?: number;
}

/** A change of many definitions is shown first, and then confirmed by a digest of what was shown. */
export class ConfirmationForm extends BackForm {
  @OptionalText() confirmed?: string;
}

export class BulkRequest {
  @ListInput('id_unique') names!: string[];
  @Input(textOf, { enum: Object.keys(BULK_EDITS), required: true }) edit!: string;
}

export class ApplyRequest {
  @TextInput('shop') source!: string;
  @ListInput('orders') tables!: string[];
  @OptionalText() schedule?: string;
}

export class TablesForm {
  @TextInput() set!: string;
  @ListInput('shop\norders') table!: string[];
  @OptionalText() schedule?: string;
}

export class HostQuery {
  @OptionalText('The task to try a rule on.') task?: string;
}

export class NewDefinitionQuery extends HostQuery {
  @OptionalText('The definition to start from.') copy?: string;
  @OptionalText() kind?: string;
  @TextInput() name!: string;
  @TextInput() source!: string;
  @TextInput() table!: string;
}

export class EditorForm {
  @OptionalText('try or more. Anything else saves.') intent?: string;
  @Input((raw) => textOf(raw).trim(), { type: String }) name!: string;
  @Input((raw) => Number(raw) || 0, { type: Number }) basedOn!: number;
  /** For a definition that exists, with its name when the form was drawn. */
  @OptionalId() identity?: number;
  @OptionalText() was?: string;
  /** The definition that the form was drawn from, as JSON. */
  @Input((raw) => definitionOf(parsed(textOf(raw))), { type: String, required: true }) start!: object;
  /** The warnings that were shown with it. */
  @OptionalText() warned?: string;
  @OptionalText('The task to try a rule on.') on?: string;
  @Input(Boolean, { type: Boolean, description: 'Whether that task is to get the rule.' }) add!: boolean;
  /** Which controls a form has depends on the options of what it edits. */
  @Input((_, all) => all, { type: Object }) controls!: Fields;
}

export class RemovalForm {
  @TextInput() name!: string;
  @Input(Number, { type: Number }) basedOn!: number;
  @Input(Boolean, { type: Boolean }) confirmed!: boolean;
}

export class DefinitionRow {
  @Has() name!: string;
  @Has(['file', 'dashboard']) origin!: 'file' | 'dashboard';
  @Has() version!: number;
  @Has(ANY_JSON) body!: unknown;
  /** For a rule that is written in place: the task whose definition holds it. */
  @Optional() inTask?: string;
  @Has([String]) tasks!: string[];
}

export class VersionAnswer extends ColumnsOf(DefinitionVersion) {}

export class ChangeAnswer extends VersionAnswer {
  @OrNull(ANY_JSON) before!: object | null;
  /** If this version has renamed it. */
  @OrNull(String) formerName!: string | null;
}

export class CatalogueAnswer extends ColumnsOf(CatalogueEntry) {}

export class Exported {
  @Has() yaml!: string;
}

class TrialResult extends ResultReport {
  @Optional(ANY_JSON) sample?: Result['sample'];
  @Optional() sql?: string;
  @Optional(
    {
      oneOf: [
        { type: 'object' },
        { type: 'array', items: {} },
        { type: 'number' },
        { type: 'string' },
        { type: 'boolean' },
      ],
    },
    'or null',
  )
  state?: unknown;
  @Optional() isAbsent?: boolean;
  @Optional() unreachable?: string;
}

class ReplayedResult extends PickType(ResultRow, ['at', 'label', 'status', 'checked', 'failed', 'accepted', 'value']) {
  @Has(STATUSES) would!: Status;
}

class Replay {
  @Has() rule!: string;
  @Has([ReplayedResult]) results!: ReplayedResult[];
}

export class TrialAnswer {
  @Has() task!: string;
  @Has([TrialResult]) results!: TrialResult[];
  @Has([Replay]) replays!: Replay[];
}
