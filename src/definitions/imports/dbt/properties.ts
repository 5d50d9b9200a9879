import { posix } from 'node:path';
import { isRecord } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { mapsOf, type PassedOver } from '../finding.js';
import { isYaml } from '../folder.js';
import { isTemplate } from './jinja.js';
import { FILE_KINDS, PROJECT_FILE, type Project, type ProjectFile } from './project.js';
import { dbtDocumentIn } from './yaml.js';

/** A YAML file that describes resources and their tests. One with a `fault` has no content. */
export interface PropertiesFile extends ProjectFile {
  text: string;
  content: Section;
  fault?: string;
}

const SECTIONS = ['models', 'seeds', 'snapshots', 'sources', 'unit_tests', 'data_tests'];
const SETTINGS_FILES = /^(dbt_project|packages|package-lock|dependencies|profiles|selectors|vars)\.yml$/;

export function propertiesFilesOf(project: Project): PropertiesFile[] {
  const { folder } = project;
  const found = FILE_KINDS.flatMap((kind) => project.files(kind, /./));
  const wanted = found.filter(
    ({ path }) => (isYaml(path) || folder.chosen.includes(path)) && !isSettings(project, path),
  );
  const files = new Map(wanted.map((file) => [file.path, file]));
  return [...files.values()].map((file) => {
    const read = folder.read(file.path);
    const { content, fault = faultIn(content) } = dbtDocumentIn(read);
    return { ...file, text: read.text, content: fault ? {} : content, fault };
  });
}

const isSettings = (project: Project, path: string): boolean => SETTINGS_FILES.test(project.ownPath(path));

function faultIn(content: Section): string | undefined {
  if (!SECTIONS.some((key) => Array.isArray(content[key])))
    return 'It lists no models, seeds, snapshots, sources or tests.';
  const key = misshapenKey(content, SECTIONS);
  return key && `Its "${key}" is not a list of named entries, as dbt demands.`;
}

/** Tests under a slip of indentation would otherwise go unseen. */
function misshapenKey(owner: Section, keys: string[]): string | undefined {
  const isNamed = (entry: unknown): boolean =>
    isRecord(entry) && ['name', 'v', 'include'].some((key) => entry[key] !== undefined);
  for (const key of keys) {
    const entries = owner[key] ?? [];
    if (!Array.isArray(entries) || !entries.every(isNamed)) return key;
    const [inner] = mapsOf(entries).flatMap((entry) => misshapenKey(entry, ['tables', 'versions', 'columns']) ?? []);
    if (inner) return inner;
  }
  return undefined;
}

/** What was asked for and gives no tests: YAML files, installed packages, and paths that cannot be followed. */
export function passedOverIn(project: Project, packages: Project[], files: PropertiesFile[]): PassedOver[] {
  const { folder } = project;
  const read = new Map(files.map((file) => [file.path, file]));
  const reasonFor = (path: string): string | undefined => {
    if (read.has(path)) return read.get(path)?.fault;
    if (isSettings(project, path) || project.isGenerated(path)) return undefined;
    return `dbt does not read it: it is outside the paths of ${PROJECT_FILE}, or in .dbtignore.`;
  };
  const unfollowed = FILE_KINDS.flatMap((kind) => project.foldersOf(kind)).filter(
    (path) => isTemplate(path) || posix.relative(project.root, path).startsWith('..'),
  );
  const all = [
    { path: project.pathOf(PROJECT_FILE), reason: project.fault },
    ...folder.chosen.filter((path) => project.paths.includes(path)).map((path) => ({ path, reason: reasonFor(path) })),
    ...unfollowed.map((path) => ({ path, reason: 'This path is a template, or leads out of the project.' })),
    ...packages
      .filter(({ root }) => folder.isInScope(root))
      .map(({ root }) => ({ path: root, reason: 'It is an installed package, whose own tests are not imported.' })),
  ];
  return all.flatMap(({ path, reason }) => (reason ? { path, reason } : []));
}
