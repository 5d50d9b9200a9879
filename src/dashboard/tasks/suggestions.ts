import type { Config, Task } from '../../definitions/config.js';
import { adminOnlyReason } from '../../definitions/edit/privileges.js';
import { toYaml, withoutVariables } from '../../definitions/export/to-yaml.js';
import { looseName } from '../../fields/columns.js';
import type { TakenProfile } from '../../monitor/results/profile.repository.js';
import type { Suggestion } from '../../profiling/suggest-rules.js';
import { expectationOf } from '../../profiling/suggest/expectation.js';

/** The suggestions of a profile that have not been taken up yet, those that flag rows first. */
export function openSuggestions(
  { id, profile, suggestions }: TakenProfile,
  { root }: Config,
  { naming }: Task,
): object {
  return {
    id,
    at: profile.at,
    personal: suggestions.personal.filter((column) => !naming.sensitiveColumns.includes(looseName(column))),
    rules: suggestions.rules
      .filter(({ name }) => !Object.hasOwn(root.rules, name))
      .sort((a, b) => Number(!!b.flagged) - Number(!!a.flagged))
      .map(shownSuggestion),
  };
}

export const shownSuggestion = (one: Suggestion): object => ({
  ...one,
  yaml: toYaml(withoutVariables({ [one.name]: one.rule })),
  expectation: expectationOf(one.rule),
  isForAdmins: !!adminOnlyReason(undefined, one.rule),
});
