import { buildConfig, type ConfigDocument } from './build-config.js';
import { ConfigError } from './config-files.js';
import type { Config, VersionedSection } from './config.js';
import type { Section } from './options.js';

/** One named entry of a section, as a config would hold it. */
export interface Definition {
  section: VersionedSection;
  name: string;
  body: unknown;
}

export const isInFiles = (
  { document }: Pick<ConfigDocument, 'document'>,
  { section, name }: Omit<Definition, 'body'>,
): boolean => Object.hasOwn((document[section] ?? {}) as Section, name);

/** `${NAME}` is never filled in here: a user of the dashboard must not be able to read the environment. */
export function withDefinitions(document: Section, definitions: Definition[]): Section {
  const merged = { ...document };
  for (const section of new Set(definitions.map((definition) => definition.section))) {
    const added = definitions
      .filter((definition) => definition.section === section)
      .map(({ name, body }) => [name, body] as const);
    merged[section] = { ...Object.fromEntries(added), ...(document[section] as Section) };
  }
  return merged;
}

export const buildWith = (files: ConfigDocument, definitions: Definition[]): Config =>
  buildConfig({ ...files, document: withDefinitions(files.document, definitions) });

/**
 * The files must hold by themselves. A dashboard definition that they have broken, as by dropping its source, is set
 * aside: otherwise the daemon could not start, and nobody could mend it.
 */
export function buildWithWhatFits(
  files: ConfigDocument,
  definitions: Definition[],
): { config: Config; used: Definition[]; setAside: string[] } {
  let config = buildConfig(files);
  let used = definitions.filter((definition) => !isInFiles(files, definition));
  const setAside: string[] = [];
  while (used.length) {
    try {
      config = buildWith(files, used);
      break;
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const rest = used.filter(
        ({ section, name }) => !error.paths.some((path) => path[0] === section && path[1] === name),
      );
      used = rest.length < used.length ? rest : [];
      setAside.push(...error.lines);
    }
  }
  return { config, used, setAside };
}
