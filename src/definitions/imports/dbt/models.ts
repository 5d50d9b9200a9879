import { groupBy } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { joined, mapsOf, textOf } from '../finding.js';
import { BUILT_SECTIONS, definitionsOf, type BuiltSection, type Definition } from './definitions.js';
import { referencesIn } from './jinja.js';
import type { Project } from './project.js';
import type { PropertiesFile } from './properties.js';
import { builtRelation } from './relation.js';
import { nameOf, type Relation, type Resource } from './resource.js';
import { versionsOf, type Version } from './versions.js';

const CONFIG_KEYS = ['enabled', 'materialized', 'alias', 'schema', 'database'];

/** An entry of a properties file. */
interface Entry {
  section: BuiltSection;
  body: Section;
  file?: PropertiesFile;
  doubt?: string;
}

/** The models, seeds and snapshots of a project, whether or not a properties file describes them. */
export function builtResources(project: Project, files: PropertiesFile[], targetSchema?: string): Resource[] {
  const definitions = definitionsOf(project);
  const byName = groupBy(definitions, ({ name }) => name);
  const hasModelCode = definitions.some(({ section }) => section === 'models');
  const described = files.flatMap((file) =>
    BUILT_SECTIONS.flatMap((section) => mapsOf(file.content[section]).map((body): Entry => ({ section, body, file }))),
  );
  const claimed = new Set(described.flatMap(({ body }) => versionsOf(body)).flatMap(({ fileNames }) => fileNames));
  const undescribed = definitions
    .filter(({ name }) => !claimed.has(name))
    .map(({ section, name }): Entry => ({ section, body: { name }, doubt: lostEntryOf(name, files) }));

  function definitionsFor({ section, body, file }: Entry, { fileNames }: Version): Definition[] {
    const [found] = fileNames.map((name) => byName.get(name)).filter(Boolean);
    if (found) return found;
    // A snapshot may be all YAML. And where properties come without any code, its absence says nothing.
    const needsNoFile = 'relation' in body || project.isLoose || !hasModelCode;
    return needsNoFile ? [{ section, name: String(body.name), folders: file?.folders ?? [], config: {} }] : [];
  }

  return [...described, ...undescribed].flatMap((entry) =>
    versionsOf(entry.body).map((version): Resource => {
      const { body, file } = entry;
      const reference = { kind: 'ref' as const, name: String(body.name), version: version.version };
      const label = nameOf(reference);
      // Several files may define one model, if all but one are disabled.
      const own = definitionsFor(entry, version);
      const relations = own.map((definition) => {
        const config = configOf(project, entry, version, definition);
        const relation = builtRelation(label, version.defaultName, config, project, targetSchema);
        return relation.table ? doubted(relation, definition, entry) : relation;
      });
      const undefinedModel = { note: `No file of this project defines ${label}.` };
      const { columns, tests, isLatest } = version;
      const built =
        own[
          Math.max(
            0,
            relations.findIndex(({ table }) => table),
          )
        ];
      return {
        name: version.version ? `${reference.name}_v${version.version}` : reference.name,
        project,
        reference,
        isLatest,
        relation: relations.find(({ table }) => table) ?? relations[0] ?? undefinedModel,
        reads: built?.reads ?? referencesIn(textOf(body.relation) ?? ''),
        description: file && { file, columns, tests, quotesColumns: body.quote_columns === true },
      };
    }),
  );
}

/** A file that was passed over may be the one that gives a model its alias. */
function lostEntryOf(name: string, files: PropertiesFile[]): string | undefined {
  const lost = files.find(
    ({ fault, text }) => fault && /^(models|seeds|snapshots):/m.test(text) && text.includes(name),
  );
  return lost && `${lost.path} was passed over, and may hold the config of ${name}.`;
}

function configOf(project: Project, entry: Entry, { version, config }: Version, definition: Definition): Section {
  const levels = [...definition.folders, String(entry.body.name), ...(version ? [`v${version}`] : [])];
  // dbt runs the tests of a seed that is listed under `models`, and drops the rest of that entry.
  const described = entry.section === definition.section ? config : {};
  return project.configOf(definition.section, levels, described, definition.config);
}

function doubted({ table, note }: Relation, definition: Definition, { body, doubt }: Entry): Relation {
  const stray = CONFIG_KEYS.find((key) => key in body);
  const ignored = stray && `The "${stray}" of ${body.name} is outside "config", so it is ignored, as in dbt.`;
  return { table, note: joined(note, definition.doubt, doubt, ignored) };
}
