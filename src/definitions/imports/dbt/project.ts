import { posix } from 'node:path';
import { isRecord, listOf } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { mapOf, textOf } from '../finding.js';
import { pathWithin, type Folder } from '../folder.js';
import { ignoredBy } from './ignore.js';
import { macrosIn, withoutComments } from './jinja.js';
import { dbtDocumentIn } from './yaml.js';

export const PROJECT_FILE = 'dbt_project.yml';

/** The folder that each kind of file is in, unless `model-paths` or its like says otherwise. */
const DEFAULT_FOLDERS = {
  model: 'models',
  seed: 'seeds',
  snapshot: 'snapshots',
  test: 'tests',
  macro: 'macros',
  analysis: 'analyses',
};
const FORMER_KEYS: Record<string, string> = { model: 'source-paths', seed: 'data-paths' };
const GENERATED = /(^|\/)(dbt_packages|dbt_modules|target)\//;

type FileKind = keyof typeof DEFAULT_FOLDERS;
export const FILE_KINDS = Object.keys(DEFAULT_FOLDERS) as FileKind[];

export interface ProjectFile {
  path: string;
  /** Its name, without the extension. */
  stem: string;
  /** The folders between its model path, or the like, and itself. */
  folders: string[];
}

/** A dbt project or package. Files that belong to none are read as a project with the default settings. */
export class Project {
  readonly settings: Section = {};
  /** Why its `dbt_project.yml` cannot be read. */
  readonly fault?: string;
  readonly isLoose: boolean;
  readonly macros: Set<string>;
  private readonly kept: string[];

  constructor(
    readonly folder: Folder,
    readonly root: string,
    readonly paths: string[],
    /** The project that installed it, if it is a package. */
    readonly parent?: Project,
  ) {
    const [projectFile, ignoreFile] = [this.pathOf(PROJECT_FILE), this.pathOf('.dbtignore')];
    const document = paths.includes(projectFile) ? dbtDocumentIn(folder.read(projectFile)) : undefined;
    this.settings = document?.content ?? {};
    this.fault = document?.fault;
    this.isLoose = !document || !!document.fault;

    const isIgnored = ignoredBy(paths.includes(ignoreFile) ? folder.read(ignoreFile).text : '');
    this.kept = paths.filter((path) => !isIgnored(this.ownPath(path)));
    const macroFiles = [...this.files('macro', /\.sql$/), ...this.files('test', /\/generic\/.*\.sql$/)];
    this.macros = new Set(macroFiles.flatMap(({ path }) => macrosIn(withoutComments(folder.read(path).text))));
  }

  get name(): string {
    return textOf(this.settings.name) ?? '';
  }

  get packagesFolder(): string {
    return this.pathOf(textOf(this.settings['packages-install-path']) ?? 'dbt_packages');
  }

  pathOf(name: string): string {
    return posix.join(this.root, name.replaceAll('\\', '/'), '.').replace(/\/$/, '');
  }

  /** A path as seen from the project's root. */
  ownPath(path: string): string {
    return pathWithin(this.root, path) ?? path;
  }

  foldersOf(kind: FileKind): string[] {
    if (this.isLoose && kind === 'model') return [this.root];
    const former = FORMER_KEYS[kind];
    const stated = this.settings[`${kind}-paths`] ?? (former && this.settings[former]);
    return listOf(stated ?? DEFAULT_FOLDERS[kind]).map((name) => this.pathOf(String(name)));
  }

  files(kind: FileKind, pattern: RegExp): ProjectFile[] {
    const candidates = this.kept.filter((path) => pattern.test(path) && !(this.isLoose && GENERATED.test(path)));
    return this.foldersOf(kind).flatMap((folder) =>
      candidates.flatMap((path) => {
        const folders = pathWithin(folder, path)?.split('/').slice(0, -1);
        return folders ? { path, stem: posix.parse(path).name, folders } : [];
      }),
    );
  }

  /** Whether dbt wrote or fetched a file, so that nobody expects it to be imported. */
  isGenerated(path: string): boolean {
    return GENERATED.test(this.ownPath(path)) || pathWithin(this.packagesFolder, path) !== undefined;
  }

  /**
   * A resource's config. Its own wins over `dbt_project.yml`, where a deeper level wins over a shallower.
   * The project that installed a package has the last word.
   */
  configOf(section: string, levels: string[], ...own: Section[]): Section {
    const inherited = ({ settings }: Project): Section[] => {
      const tree = settings[section] ?? (section === 'data_tests' ? settings.tests : undefined);
      return configsAlong(mapOf(tree), [this.name, ...levels]);
    };
    const layers = [...inherited(this), ...own, ...(this.parent ? inherited(this.parent) : [])];
    return Object.fromEntries(layers.flatMap((layer) => Object.entries(layer)));
  }

  /** The packages that `dbt deps` installed. */
  packages(): Project[] {
    const roots = projectRoots(this.paths).filter((root) => posix.dirname(root) === this.packagesFolder);
    return roots.map((root) => new Project(this.folder, root, pathsIn(root, this.paths), this));
  }
}

/** Without a `+`, a key that holds a map is a folder or a resource, and any other is a setting. */
function configsAlong(tree: Section, [next, ...deeper]: string[]): Section[] {
  const settings = Object.entries(tree).filter(([key, value]) => key.startsWith('+') || !isRecord(value));
  const here = Object.fromEntries(settings.map(([key, value]) => [key.replace(/^\+\s*/, ''), value]));
  const branch = next === undefined ? undefined : tree[next];
  return [here, ...(isRecord(branch) ? configsAlong(branch, deeper) : [])];
}

const projectRoots = (paths: string[]): string[] =>
  paths.filter((path) => posix.basename(path) === PROJECT_FILE).map((path) => posix.dirname(path));

const pathsIn = (root: string, paths: string[]): string[] =>
  paths.filter((path) => pathWithin(root, path) !== undefined);

/** The outermost projects of a folder, and one more for the files outside them. */
export function projectsIn(folder: Folder): Project[] {
  const all = projectRoots(folder.paths).filter((root) => !GENERATED.test(`${root}/`));
  const roots = all.filter((root) => !all.some((other) => other !== root && pathWithin(other, root) !== undefined));
  const outside = folder.paths.filter((path) => roots.every((root) => pathWithin(root, path) === undefined));
  return [
    ...roots.map((root) => new Project(folder, root, pathsIn(root, folder.paths))),
    ...(outside.length ? [new Project(folder, '.', outside)] : []),
  ];
}
