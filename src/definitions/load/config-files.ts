import { stat } from 'node:fs/promises';
import { basename, dirname, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { Path, Problem } from '../../options/read.js';
import { isRecord, mapValues } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { VERSIONED_SECTIONS } from '../config.js';
import type { Section } from '../options.js';
import { withAwsVariables } from './aws-variables.js';
import { interpolate, readEnvironment, type Environment } from './environment.js';
import { rememberSecretsOf } from './remember-secrets.js';
import { readSecretFile } from './secret-files.js';
import { readYamlFile, type YamlFile } from './yaml-file.js';

const SECTIONS: string[] = [...VERSIONED_SECTIONS, 'sources', 'actions', 'owners', 'defaults'];
/** Pages show these, results quote them, and the dashboard's definitions build on them. */
const SHOWN_SECTIONS: unknown[] = [...VERSIONED_SECTIONS, 'defaults'];
const MOST_FILES = 2000;

export class ConfigError extends UserError {
  constructor(
    readonly lines: string[],
    readonly problems: Problem[] = [],
  ) {
    super(lines.join('\n'));
  }
}

/** A config and its includes, merged into one document. */
export interface ConfigFiles {
  baseDir: string;
  /** Without their folders. */
  fileNames: string[];
  includes: Include[];
  /** As written, with `${NAME}` still in it. */
  written: Section;
  document: Section;
  problems: Problem[];
  /** The path of the file that defines something. */
  fileOf(path: Path): string | undefined;
  /** Changes whenever one of the files or of their secrets does, or a new one matches an `include`. */
  fingerprint(): Promise<string>;
  /** `file:line` of a place in the document. */
  locate(path: Path): string | undefined;
  /** The folder that a definition's paths are relative to. */
  folderOf(path: Path): string;
}

/** Throws if a file cannot be parsed; other faults are returned, to be reported with the rest. */
export async function readConfigFiles(mainPath: string): Promise<ConfigFiles> {
  const baseDir = dirname(resolve(mainPath));
  const environment = await readEnvironment(baseDir);
  const includes: Include[] = [];
  const files = await readWithIncludes(resolve(mainPath), environment, includes);
  const placeIn = ({ path }: YamlFile, line: number): string =>
    `${relative('.', path).startsWith('..') ? path : relative('.', path)}:${line}`;
  const faults = files.flatMap((file) => file.faults.map(({ line, message }) => `${placeIn(file, line)}: ${message}`));

  const written: Section = {};
  const homes = new Map<string, YamlFile>();
  const claim = (file: YamlFile, path: string[]): void => {
    const first = homes.get(path.join('\0'));
    // An export, or suggestions for two tasks, may repeat a definition word for word.
    const valueIn = ({ data }: YamlFile): unknown =>
      path.reduce<unknown>((value, key) => (value as Section)[key], data);
    if (first && isDeepStrictEqual(valueIn(first), valueIn(file))) return;
    if (first)
      faults.push(
        `${placeIn(file, file.lineOf(path))}: ${path.join('.')} is already defined at ${placeIn(first, first.lineOf(path))}. Rename or remove one.`,
      );
    else homes.set(path.join('\0'), file);
  };
  for (const file of files) {
    if (!isRecord(file.data))
      faults.push(`${placeIn(file, 1)}: The file must be a map, with keys such as "sources" and "tasks".`);
    for (const [key, value] of Object.entries(isRecord(file.data) ? file.data : {})) {
      if (key === 'include' || value === null) continue;
      const isSection = SECTIONS.includes(key) && isRecord(value);
      for (const path of isSection ? Object.keys(value).map((name) => [key, name]) : [[key]]) claim(file, path);
      written[key] = isSection ? { ...(written[key] as Section), ...value } : value;
    }
  }
  if (faults.length) throw new ConfigError(faults);

  const problems: Problem[] = [];
  const homeOf = (path: Path): YamlFile | undefined =>
    homes.get(path.slice(0, 2).join('\0')) ?? homes.get(String(path[0]));
  const folderOf = (path: Path): string => dirname(homeOf(path)?.path ?? resolve(mainPath));
  const secretFiles: string[] = [];
  const readSecret = (name: string, path: Path): string => {
    if (SHOWN_SECTIONS.includes(path[0]))
      throw new UserError(
        `reads a secret with \${file:...}, but the dashboard shows what is under "${path[0]}". For a value that is no secret, use \${NAME}.`,
      );
    secretFiles.push(resolve(folderOf(path), name));
    return readSecretFile(resolve(folderOf(path), name));
  };
  const document = interpolate(written, environment, [], problems, readSecret) as Section;
  completeEntries(document, (entry, path) => {
    const whole = withAwsVariables(entry, environment, path, problems);
    rememberSecretsOf(whole, folderOf(path));
    return whole;
  });
  return {
    baseDir,
    fileNames: files.map(({ path }) => basename(path)),
    includes,
    written,
    document,
    problems,
    async fingerprint() {
      const paths = [
        resolve(mainPath),
        resolve(baseDir, '.env'),
        ...secretFiles,
        ...(await Promise.all(includes.map(matchesOf))).flat(),
      ];
      const stamps = paths.map((path) =>
        stat(path).then(
          ({ mtimeMs, size, ino }) => [path, mtimeMs, size, ino],
          () => path,
        ),
      );
      return JSON.stringify(await Promise.all(stamps));
    },
    locate(path) {
      const file = homeOf(path) ?? (path.length < 2 ? files[0] : undefined);
      return file && placeIn(file, file.lineOf(path));
    },
    fileOf: (path) => homeOf(path)?.path,
    folderOf,
  };
}

interface Include {
  pattern: string;
  cwd: string;
}

const matchesOf = async ({ pattern, cwd }: Include): Promise<string[]> =>
  (await glob(pattern, { cwd, absolute: true })).sort();

async function readWithIncludes(mainPath: string, environment: Environment, includes: Include[]): Promise<YamlFile[]> {
  const paths = new Set([mainPath]);
  const files: YamlFile[] = [];
  for (const path of paths) {
    const file = await readYamlFile(path);
    files.push(file);
    const fault = (message: string): number => file.faults.push({ line: file.lineOf(['include']), message });
    const patterns = interpolate(isRecord(file.data) ? (file.data.include ?? []) : [], environment, [], []);
    for (const pattern of [patterns].flat().map(String)) {
      const include = { pattern, cwd: dirname(path) };
      const matches = await matchesOf(include);
      includes.push(include);
      if (!matches.length && !isDynamicPattern(pattern))
        fault(`There is no file "${pattern}" to include. Paths are relative to this file.`);
      if (paths.size + matches.length > MOST_FILES)
        fault(`More than ${MOST_FILES} files are included, which is the limit.`);
      else for (const match of matches) paths.add(resolve(match));
    }
  }
  return files;
}

/** Replaces each source, each action and the mail server by what `complete` makes of it. */
function completeEntries(document: Section, complete: (entry: Section, path: Path) => Section): void {
  if (isRecord(document.smtp)) document.smtp = complete(document.smtp, ['smtp']);
  for (const key of ['sources', 'actions']) {
    const section = document[key];
    if (isRecord(section))
      document[key] = mapValues(section, (entry, name) => (isRecord(entry) ? complete(entry, [key, name]) : entry));
  }
}
