import { VERSIONED_SECTIONS } from '../../definitions/config.js';
import { namedInWords } from '../../definitions/edit/references.js';
import { ConfigError } from '../../definitions/load/config-files.js';
import type { Problem } from '../../options/read.js';
import { distinct } from '../../support/collections.js';
import { messageOf } from '../../support/errors.js';
import { asLabel, plural } from '../../support/wording.js';

const MOST_TOLD = 3;

/** Names the definition, in place of its path in the config. */
export const problemInWords = ({ path: [section, name, ...rest], message }: Problem): string => {
  const noun = VERSIONED_SECTIONS.find((one) => one === section);
  const owner = noun ? namedInWords({ section: noun, name: String(name) }) : 'the config';
  const key = rest.findLast((step) => typeof step === 'string');
  return key ? `${asLabel(key)} in ${owner} ${message}` : `${owner.replace('t', 'T')} ${message}`;
};

/** Why the config would not take a change. Undefined for any other fault. */
export function faultInWords(error: unknown): string | undefined {
  if (!(error instanceof ConfigError) || !error.problems.length) return undefined;
  const all = distinct(error.problems.map(problemInWords));
  const rest = all.length > MOST_TOLD ? [`And ${plural(all.length - MOST_TOLD, 'more problem')}.`] : [];
  return messageOf(['Nothing was changed.', ...all.slice(0, MOST_TOLD), ...rest].join(' '));
}
