import type { Config } from '../../definitions/config.js';
import { onlyGuesses } from '../../mending/repair/menders.js';
import type { ViolationRow } from '../../monitor/violations/dto.js';
import { PROPOSED } from '../../rules/kind.js';
import { files } from '../../sources/files/index.js';
import { distinct } from '../../support/collections.js';
import { MASK_MARK } from '../../support/mask.js';

interface Offer {
  task: string;
  rule?: string;
  isFile: boolean;
  hasSensitive: boolean;
}

const MOST_OFFERS = 3;

/** The repairs to offer above a list of rows: those of the tasks that have a proposal in it. Guesses are not pressed on anyone. */
export function repairsFor(rows: ViolationRow[], { rule }: { rule?: string }, { tasks, sources }: Config): Offer[] {
  const proposing = rows.filter((row) => {
    const check = tasks.get(row.task)?.checks.find(({ name }) => name === row.rule);
    return row.fields[PROPOSED] && row.state !== 'accepted' && check && !onlyGuesses(check);
  });
  const offers = distinct(proposing.map(({ task }) => task)).flatMap((name) => {
    const { options, naming } = tasks.get(name) ?? {};
    const type = sources.get(options?.source ?? '')?.type;
    // Scripts are written for the databases that Assay can write to.
    if (options?.query !== undefined || !(type === files || type?.openWriter)) return [];
    const cells = proposing
      .filter(({ task }) => task === name)
      .flatMap(({ key, fields }) => Object.values({ ...key, ...fields }));
    const isMasked = cells.some((cell) => cell?.startsWith(MASK_MARK));
    return { task: name, rule, isFile: type === files, hasSensitive: isMasked || !!naming?.sensitiveColumns.length };
  });
  return offers.slice(0, MOST_OFFERS);
}
