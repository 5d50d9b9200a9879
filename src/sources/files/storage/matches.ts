import { cached } from '../../../support/collections.js';
import { globMatcher } from '../../../support/glob.js';
import type { Entry, Storage } from './storage.js';

const WILDCARD = /[*?[\]{}\\()!+@|]/;
/** Spark keeps the parts of unfinished tasks there. */
const UNFINISHED = '_temporary';

export const isGlob = (pattern: string): boolean => /[*?[{]/.test(pattern);

/** Whether a file is one that `pattern` names, or lies in a folder that it names. */
export function fileMatcher(pattern: string): (name: string) => boolean {
  const matches = globMatcher(pattern);
  const folders = new Map<string, boolean>();
  const isInFolder = (name: string): boolean => {
    const folder = name.slice(0, Math.max(0, name.lastIndexOf('/')));
    return !!folder && cached(folders, folder, () => matches(folder) || isInFolder(folder));
  };
  return (name) => isInFolder(name) || matches(name);
}

/** The storage only lists: a library's own matching can take years over a pattern such as `*?*?*?`. */
export async function filesMatching(storage: Storage, pattern: string): Promise<Entry[]> {
  const wide = widened(pattern);
  // A last `*` stands for files alone, so that `**/orders*` leaves the folder `orders_old` out.
  const namesFolders = !pattern.endsWith('*');
  const withFolders = namesFolders && !wide.endsWith('**');
  const matches = namesFolders ? fileMatcher(pattern) : globMatcher(pattern);
  const found = (await storage.list({ pattern: wide, withFolders, skip: UNFINISHED })).filter(
    ({ name, isFolder }) => matches(name) && !`/${name}${isFolder ? '/' : ''}`.includes(`/${UNFINISHED}/`),
  );
  const folders = found.filter(({ isFolder }) => isFolder);
  const parts = await Promise.all(
    folders.map(({ name }) => storage.list({ within: name, pattern: '**', skip: UNFINISHED })),
  );
  return [...found.filter(({ isFolder }) => !isFolder), ...parts.flat()];
}

/** A pattern that matches at least as much, with one `*` to a step at most. */
function widened(pattern: string): string {
  const steps = pattern.split('/');
  const isOfAnyDepth = (step: string): boolean => step === '**' || step.lastIndexOf('{') > step.lastIndexOf('}');
  const end = steps.findIndex(isOfAnyDepth);
  const fixed = steps.slice(0, end < 0 ? undefined : end).map((step) => {
    const literals = step.split(WILDCARD);
    return literals.length > 1 ? `${literals[0]}*${literals.at(-1)}` : step;
  });
  return [...fixed, ...(end < 0 ? [] : ['**'])].join('/');
}
