import type { Config } from '../../definitions/config.js';
import { toYaml, withoutVariables } from '../../definitions/export/to-yaml.js';
import type { TakenProfile } from '../../monitor/results/profile.repository.js';

/** The suggestions of a profile that have not been taken up yet, those that flag rows first. */
export function openSuggestions({ id, profile, suggestions }: TakenProfile, { root }: Config): object {
  const rules = suggestions.rules
    .filter(({ name }) => !Object.hasOwn(root.rules, name))
    .sort((a, b) => Number(!!b.flagged) - Number(!!a.flagged));
  return {
    id,
    at: profile.at,
    personal: suggestions.personal.filter(
      (column) => !(root.fields[column] as { sensitive?: boolean } | undefined)?.sensitive,
    ),
    rules: rules.map((one) => ({ ...one, yaml: toYaml(withoutVariables({ [one.name]: one.rule })) })),
  };
}
