import { stat } from 'node:fs/promises';
import { basename, dirname, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { Path, Problem } from '../../options/read.js';
import { isRecord } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { rememberPasswordOf, rememberSecret } from '../../support/secrets.js';
import { VERSIONED_SECTIONS } from '../config.js';
import type { Section } from '../options.js';
import { interpolate, readEnvironment, type Environment } from './environment.js';
import { readYamlFile, type YamlFile } from './yaml-file.js';

const SECTIONS: string[] = [...VERSIONED_SECTIONS, 'sources', 'actions', 'owners', 'defaults'];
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
  /** Changes whenever one of the files does, or a new one matches an `include`. */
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
  const document = interpolate(written, environment, [], problems) as Section;
  rememberPasswords(document);
  const homeOf = (path: Path): YamlFile | undefined =>
    homes.get(path.slice(0, 2).join('\0')) ?? homes.get(String(path[0]));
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
    folderOf: (path) => dirname(homeOf(path)?.path ?? resolve(mainPath)),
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

function rememberPasswords({ sources, actions, smtp }: Section): void {
  const entries = [sources, actions].flatMap((section) => Object.values<unknown>({ ...(section as Section) }));
  for (const { url, secret } of [smtp, ...entries].filter(isRecord)) {
    if (typeof url === 'string') rememberPasswordOf(url);
    if (typeof secret === 'string') rememberSecret(secret);
  }
}
