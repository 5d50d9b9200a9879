import { agreementOf, type Agreement, type Coded } from '../profile/relations.js';
import type { Findings } from '../profile/table.js';
import { amountDrafts } from './amounts.js';
import { balanceDrafts } from './balances.js';
import { defaultDateDraft, orderDrafts } from './dates.js';
import { bestDeterminant, dependencyDraft, gapsAreFillable } from './dependencies.js';
import { formDraft } from './forms.js';
import { borneOut, OLDER_SHARE, sampleSizeOf, withRows } from './hold-out.js';
import { uniqueDrafts } from './keys.js';
import { isOwnKeyName } from './names.js';
import { fakeNullDraft, presenceDrafts } from './presence.js';
import { isPrinted, type Column, type Draft, type Learning } from './suggestion.js';
import { vocabularyDrafts } from './vocabulary.js';

/** What the rest of a row says about one column. */
interface Support {
  determinant?: Agreement;
  /** Values that are the usual one of some group. */
  established: Set<string>;
  isFillable: boolean;
}

/** Rules on rows that hold today and guard the future, and ones that nearly hold and so expose today's errors. */
export function draftRowRules(name: string, { profile, columns, agreements }: Findings, loadTime?: Column): Draft[] {
  const supports = new Map(columns.map((column) => [column.profile.name, supportOf(column, agreements)]));
  const byAge = oldestFirst(columns, loadTime ?? columns.find((one) => isOwnKeyName(one.profile.name, name)));
  const table: Learning = { table: name, rows: profile.rows, columns: withRows(columns, byAge) };
  const learn = (part: Learning): Draft[] => [
    ...part.columns.flatMap((column) => columnDrafts(name, column, supports.get(column.profile.name) as Support)),
    ...orderDrafts(part),
    ...balanceDrafts(part),
  ];
  const olderRows = byAge.slice(0, Math.ceil(OLDER_SHARE * byAge.length));
  const older = (coded: Coded): Coded => ({
    ...coded,
    codes: Int32Array.from(olderRows, (row) => coded.codes[row] as number),
  });
  const dependencies = [...supports.values()].flatMap(
    ({ determinant: one }) => (one && dependencyDraft(one, agreementOf(older(one.from), older(one.to)))) ?? [],
  );
  return [...uniqueDrafts(table), ...borneOut(learn, table), ...dependencies];
}

/** Without a time or a number to go by, the rows stay as they were read. */
function oldestFirst(columns: Column[], age?: Column): number[] {
  const ageOf = (row: number): number => age?.numbers[row] || 0;
  return [...Array(sampleSizeOf({ columns })).keys()].sort((a, b) => ageOf(a) - ageOf(b));
}

function supportOf(column: Column, agreements: Agreement[]): Support {
  const determinant = bestDeterminant(column, agreements);
  const established = new Set([...(determinant?.usual ?? [])].flatMap((code) => column.coded.values[code] ?? []));
  return { determinant, established, isFillable: !!determinant && gapsAreFillable(determinant) };
}

function columnDrafts(table: string, column: Column, { determinant, established, isFillable }: Support): Draft[] {
  if (!column.profile.distinct) return [];
  const form = isPrinted(column) ? undefined : formDraft(column, !determinant);
  // The server keeps the list, which may have more values than have been seen.
  const isEnum = /^enum\b/i.test(column.nativeType);
  const isFreeText =
    !isPrinted(column) &&
    !isEnum &&
    column.profile.type === 'text' &&
    column.own.type === 'text' &&
    !column.own.ownType;
  return [
    ...presenceDrafts(column, isFillable, isOwnKeyName(column.profile.name, table)),
    form,
    ...(isFreeText ? vocabularyDrafts(column, established) : []),
    isFreeText && { ...fakeNullDraft(column), standsInFor: form?.label ?? 'known' },
    ...amountDrafts(column),
    defaultDateDraft(column),
  ].filter((draft) => !!draft);
}
