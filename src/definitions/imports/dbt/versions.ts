import { listOf } from '../../../support/collections.js';
import { NUMBER } from '../../../support/exact.js';
import type { Section } from '../../options.js';
import { mapOf, mapsOf, textOf } from '../finding.js';

/** One version of a model, with what it inherits. A resource without versions is its own only one. */
export interface Version {
  version?: string;
  isLatest: boolean;
  /** The names that its file may have, in the order that dbt tries them. */
  fileNames: string[];
  /** Its table, unless it has an alias. */
  defaultName: string;
  config: Section;
  columns: Section[];
  tests: unknown[];
}

export const testsOn = (owner: Section): unknown[] => [...listOf(owner.tests), ...listOf(owner.data_tests)];

export function versionsOf(model: Section): Version[] {
  const name = String(model.name);
  const [config, columns, tests] = [mapOf(model.config), mapsOf(model.columns), testsOn(model)];
  const versions = mapsOf(model.versions);
  if (!versions.length) return [{ isLatest: true, fileNames: [name], defaultName: name, config, columns, tests }];

  const latest = textOf(model.latest_version) ?? versions.map(({ v }) => String(v)).reduce(later);
  return versions.map((own) => {
    const version = String(own.v);
    const isLatest = version === latest;
    return {
      version,
      isLatest,
      fileNames: [textOf(own.defined_in) ?? `${name}_v${version}`, ...(isLatest ? [name] : [])],
      // dbt's macro takes version 0 for no version.
      defaultName: own.v === 0 ? name : `${name}_v${version.replaceAll('.', '_')}`,
      config: { ...config, ...mapOf(own.config) },
      columns: columnsOf(mapsOf(own.columns), columns),
      // Even an empty list replaces the model's.
      tests: (own.data_tests ?? own.tests) ? testsOn(own) : tests,
    };
  });
}

function later(one: string, other: string): string {
  const isLater = NUMBER.test(one) && NUMBER.test(other) ? Number(other) > Number(one) : other > one;
  return isLater ? other : one;
}

/** A column that a version states again keeps the model's tests too, unless it is excluded. */
function columnsOf(own: Section[], inherited: Section[]): Section[] {
  const { include = 'all', exclude } = own.find((entry) => 'include' in entry) ?? {};
  const isIncluded = ({ name }: Section): boolean =>
    (include === 'all' || include === '*' || listOf(include).includes(name)) && !listOf(exclude).includes(name);
  return [...inherited.filter(isIncluded), ...own.filter((entry) => !('include' in entry))];
}
