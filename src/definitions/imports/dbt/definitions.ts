import type { Section } from '../../options.js';
import { configIn, jinjaIn, referencesIn, snapshotsIn, withoutComments, type Reference } from './jinja.js';
import { FILE_KINDS, type Project, type ProjectFile } from './project.js';

export const BUILT_SECTIONS = ['models', 'seeds', 'snapshots'] as const;
export type BuiltSection = (typeof BUILT_SECTIONS)[number];

/** What makes dbt build a table: a model's code, a seed's rows or a snapshot's block. */
export interface Definition {
  section: BuiltSection;
  name: string;
  /** The levels of `dbt_project.yml` above its name. */
  folders: string[];
  /** What its code sets with `config()`. */
  config: Section;
  /** Why that may not be all. */
  doubt?: string;
  reads?: Reference[];
}

export function definitionsOf(project: Project): Definition[] {
  const codeOf = ({ path }: ProjectFile): { code: string; doubt?: string } => {
    const { text, fault } = project.folder.read(path);
    const code = path.endsWith('.py') ? text : withoutComments(text);
    return { code, doubt: fault && `The config in ${path} is not applied. ${fault}` };
  };
  // Without a dbt_project.yml the whole folder counts as the model path.
  const otherKinds = FILE_KINDS.filter((kind) => kind !== 'model' && project.isLoose);
  const notModels = new Set(otherKinds.flatMap((kind) => project.files(kind, /./)).map(({ path }) => path));
  const modelFiles = project.files('model', /\.(sql|py)$/).filter(({ path }) => !notModels.has(path));
  const models = modelFiles.map((file): Definition => {
    const { code, doubt } = codeOf(file);
    return { section: 'models', name: file.stem, folders: file.folders, doubt, ...configured(code, file) };
  });
  const seeds = project
    .files('seed', /\.csv$/)
    .map(({ stem, folders }): Definition => ({ section: 'seeds', name: stem, folders, config: {} }));
  const snapshots = project.files('snapshot', /\.sql$/).flatMap((file) =>
    snapshotsIn(codeOf(file).code).map(({ name, code }): Definition => ({
      section: 'snapshots',
      name,
      folders: [...file.folders, file.stem],
      ...configured(code, file),
    })),
  );
  return [...seeds, ...snapshots, ...models];
}

function configured(code: string, { path }: ProjectFile): Pick<Definition, 'config' | 'doubt' | 'reads'> {
  const { config, isPartial } = configIn(code);
  return {
    config,
    reads: referencesIn(path.endsWith('.py') ? code.replace(/^\s*#.*/gm, '') : jinjaIn(code)),
    ...(isPartial && { doubt: `Only dbt can work out the config in ${path}.` }),
  };
}
