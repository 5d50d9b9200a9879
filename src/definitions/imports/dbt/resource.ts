import type { Section } from '../../options.js';
import type { Reference } from './jinja.js';
import type { Project } from './project.js';
import type { PropertiesFile } from './properties.js';

/** Where a resource's rows are. Without a table, `note` says why there is none; beside one, why it is in doubt. */
export interface Relation {
  table?: string;
  note?: string;
}

/** A model or one version of it, a seed, a snapshot or a source's table. */
export interface Resource {
  /** Its task is named after it. */
  name: string;
  project: Project;
  reference: Reference;
  /** Whether a reference without a version means this one. */
  isLatest: boolean;
  relation: Relation;
  reads?: Reference[];
  description?: Description;
}

/** What a properties file says of a resource. */
export interface Description {
  file: PropertiesFile;
  columns: Section[];
  tests: unknown[];
  quotesColumns: boolean;
  freshness?: Section;
}

/** What a `ref()` or `source()` means. The project's own resources must come before those of its packages. */
export function resourceFor(wanted: Reference, resources: Resource[]): Resource | undefined {
  const matches = resources.filter(
    ({ reference: { kind, name, version }, project, isLatest }) =>
      kind === wanted.kind &&
      name === wanted.name &&
      (wanted.version === undefined ? isLatest : wanted.version === version) &&
      (wanted.project === undefined || wanted.project === project.name),
  );
  return matches.find(({ relation }) => relation.table) ?? matches[0];
}

/** The table behind it. */
export function resolve(wanted: Reference, resources: Resource[], { isLoose }: Project): Relation {
  const found = resourceFor(wanted, resources);
  if (found) return found.relation;
  const note = `${nameOf(wanted)} is not among the files that were read`;
  // Files without their project may well refer to a model that has no properties.
  const isGuessable = isLoose && !wanted.project && !wanted.version;
  return isGuessable
    ? { table: wanted.name, note: `${note}, so its name is taken for its table.` }
    : { note: `${note}.` };
}

export function nameOf({ name, project, version }: Reference): string {
  return `${project ? `${project}.` : ''}${name}${version ? ` v${version}` : ''}`;
}
