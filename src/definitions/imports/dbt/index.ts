import { amended, mapsOf, type Finding, type Import, type ImportedTable } from '../finding.js';
import type { Folder } from '../folder.js';
import { freshnessFindings } from './freshness.js';
import type { RelationOf } from './generic-tests.js';
import { referenceIn } from './jinja.js';
import { builtResources } from './models.js';
import { projectsIn, type Project } from './project.js';
import { passedOverIn, propertiesFilesOf, type PropertiesFile } from './properties.js';
import { resolve, resourceFor, type Resource } from './resource.js';
import { sourceResources } from './sources.js';
import { testFindings } from './tests.js';

/** The tests of every dbt project in a folder. `targetSchema` is the schema of the profile that dbt builds with. */
export function fromDbt(folder: Folder, targetSchema?: string): Import {
  const imports = projectsIn(folder).map((project) => fromProject(project, targetSchema));
  return {
    tables: imports.flatMap(({ tables }) => tables),
    passedOver: imports.flatMap(({ passedOver }) => passedOver),
  };
}

function fromProject(project: Project, targetSchema?: string): Import {
  const resourcesOf = (owner: Project, files: PropertiesFile[]): Resource[] => [
    ...builtResources(owner, files, targetSchema),
    ...sourceResources(owner, files),
  ];
  const [files, packages] = [propertiesFilesOf(project), project.packages()];
  const own = resourcesOf(project, files);
  const all = [...own, ...packages.flatMap((one) => resourcesOf(one, propertiesFilesOf(one)))];
  const relationOf: RelationOf = (text) => {
    const reference = referenceIn(text);
    return reference ? resolve(reference, all, project) : { note: 'Its other table is not a plain ref() or source().' };
  };

  const chosen = files.filter(({ path }) => project.folder.chosen.includes(path));
  const tables = new Map(all.map((resource) => [resource, tableOf(resource, chosen, relationOf)]));
  for (const [{ reads = [] }, table] of tables)
    table.madeFrom = reads
      .flatMap((wanted) => resourceFor(wanted, all) ?? [])
      .flatMap((other) => tables.get(other) ?? []);
  return {
    tables: [...tables.values(), { name: 'project', findings: handWrittenTests(project, chosen) }],
    passedOver: passedOverIn(project, packages, files),
  };
}

function tableOf(resource: Resource, chosen: PropertiesFile[], relationOf: RelationOf): ImportedTable {
  const { name, description, relation } = resource;
  if (!description || !chosen.includes(description.file)) return { name, findings: [] };
  const findings = [
    ...testFindings(resource, description, relationOf),
    ...freshnessFindings(description.freshness ?? {}),
  ];
  // What holds for the table holds for each of its tests.
  const { table, note } = relation;
  const onTable = (finding: Finding): Finding => ({
    test: finding.test,
    ...(table ? amended(finding, {}, note) : { note }),
  });
  return { name, table, findings: findings.map(onTable) };
}

/** Unit tests and singular tests, none of which becomes a rule. */
function handWrittenTests(project: Project, files: PropertiesFile[]): Finding[] {
  const namesUnder = (key: string): string[] =>
    files.flatMap(({ content }) => mapsOf(content[key])).map(({ name }) => String(name));
  const sqlFiles = project
    .files('test', /\.sql$/)
    .filter(
      ({ path, folders: [first] }) => project.folder.isInScope(path) && first !== 'generic' && first !== 'fixtures',
    );
  const singular = [
    ...namesUnder('data_tests').filter((name) => !sqlFiles.some(({ stem }) => stem === name)),
    ...sqlFiles.map(({ path }) => project.ownPath(path)),
  ];
  return [
    ...namesUnder('unit_tests').map((test) => ({ test, note: 'It tests a model with made-up rows.' })),
    ...singular.map((test) => ({ test, note: 'It is a SQL file. Write it as a sql rule.' })),
  ];
}
