import { EXTENSIONS, extensionOf } from '../../../sources/files/formats/formats.js';
import type { Section } from '../../options.js';
import { joined, mapOf, textOf } from '../finding.js';
import { isTemplate } from './jinja.js';
import { PROJECT_FILE, type Project } from './project.js';
import type { Relation } from './resource.js';

const PARTS = ['database', 'schema', 'identifier'] as const;
const NAMING_MACROS = ['generate_alias_name', 'generate_schema_name', 'generate_database_name'];

type TableName = Partial<Record<(typeof PARTS)[number], string>>;

/** The relation of something that dbt reads or builds, if its config lets it have one. */
export function relationOf(label: string, config: Section, name: TableName, quoting: Section): Relation {
  const { enabled, materialized } = config;
  if (enabled === false) return { note: `${label} is disabled, so dbt does not run this test.` };
  if (materialized === 'ephemeral') return { note: `${label} is ephemeral, so it has no table.` };
  if (isTemplate(name.identifier)) return { note: `A template names the table of ${label}.` };

  // A database means nothing without a schema.
  const lastGap = PARTS.findLastIndex((part) => !name[part] || isTemplate(name[part]));
  const known = PARTS.slice(lastGap + 1).flatMap((part) =>
    name[part] ? { text: name[part], isQuoted: quoting[part] } : [],
  );
  const table = known.map(({ text, isQuoted }) => spelled(text, isQuoted)).join('.');
  const lost = PARTS.slice(0, lastGap + 1).filter((part) => name[part]);
  const isFolded = known.some(({ text, isQuoted }) => isQuoted === false && /^[^"`]*\p{Lu}/u.test(text));
  const note = joined(
    (enabled ?? true) !== true && `Only dbt can tell whether ${label} is enabled.`,
    isTemplate(materialized) && `Only dbt can tell whether ${label} is ephemeral.`,
    lost.length > 0 && `The ${lost.join(' and ')} of ${label} cannot be worked out here, so check the table ${table}.`,
    isFolded && `dbt leaves the letter case of ${label} to the database, so check the table ${table}.`,
  );
  return { table, note };
}

/** Assay quotes every part of a name. PostgreSQL reads one that is not quoted in lower case. */
function spelled(part: string, isQuoted: unknown): string {
  if (/^["`]/.test(part)) return part;
  if (isQuoted === false) return part.toLowerCase();
  const isFileName = EXTENSIONS.includes(extensionOf(part));
  return part.includes('.') && !isFileName ? `"${part}"` : part;
}

/** The relation of a model, seed or snapshot, named as dbt's own macros would name it. */
export function builtRelation(
  label: string,
  defaultName: string,
  config: Section,
  project: Project,
  targetSchema?: string,
): Relation {
  const { settings, macros, fault } = project.parent ?? project;
  const [fixedSchema, customSchema] = [textOf(config.target_schema), textOf(config.schema)?.trim()];
  // A project's own macro most often uses a custom schema as it stands.
  const prefix = customSchema && macros.has('generate_schema_name') ? undefined : targetSchema;
  const name = {
    database: textOf(config.target_database ?? config.database),
    schema: fixedSchema ?? [prefix, customSchema].filter(Boolean).join('_'),
    identifier: textOf(config.alias)?.trim() || defaultName,
  };
  const { table, note } = relationOf(label, config, name, mapOf(settings.quoting));
  if (!table) return { note };

  const namingMacro = NAMING_MACROS.find((macro) => macros.has(macro));
  const lacksPrefix = !!customSchema && !isTemplate(customSchema) && !fixedSchema && !targetSchema && !namingMacro;
  return {
    table,
    note: joined(
      note,
      namingMacro && `The project's ${namingMacro} macro is not run, so check the table ${table}.`,
      lacksPrefix && `dbt builds ${label} in <target schema>_${customSchema}. Give --target-schema.`,
      (fault ?? project.fault) && `${PROJECT_FILE} cannot be read, so its settings are not applied.`,
    ),
  };
}
