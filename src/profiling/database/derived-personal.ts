import { looseName } from '../../fields/columns.js';
import { taintOfViews } from '../../fields/view-taint.js';
import { wordsIn } from '../../sql/placeholders.js';
import { distinct } from '../../support/collections.js';
import { isPersonalName } from '../profile/meaning.js';
import type { Draft } from '../suggest/suggestion.js';
import { resolved } from './lineage.js';
import type { Survey } from './survey.js';

const quotesValues = ({ label }: Draft): boolean => ['known', 'spelling', 'shape', 'plausible'].includes(label);

/**
 * A view may show a personal column under another name. Runs mask that, but when the view was read, nothing was known
 * to be personal yet.
 */
export function withoutDerivedValues(survey: Survey, all: Survey[]): Survey {
  if (!survey.definitions.length) return survey;
  const tables = all.map(({ table }) => table);
  const lineage = new Set([survey]);
  for (const { reads } of lineage)
    for (const table of resolved(reads, tables)) lineage.add(all[tables.indexOf(table)] as Survey);
  const definitions = [...lineage].flatMap((one) => one.definitions);
  const named = definitions.flatMap((sql) => [...wordsIn(sql ?? '', survey.syntax)]).filter(isPersonalName);
  const personal = [...[...lineage].flatMap((one) => one.personal), ...named].map(looseName);
  if (!personal.length) return survey;
  const { names, isTraced } = taintOfViews(definitions, distinct(personal), survey.syntax);
  const isDerived = ({ rule }: Draft): boolean => !isTraced || names.includes(looseName(String(rule.field)));
  return {
    ...survey,
    drafts: survey.drafts.filter((draft) => !(quotesValues(draft) && isDerived(draft))),
  };
}
