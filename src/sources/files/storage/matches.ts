import { escapePath, glob } from 'tinyglobby';
import { distinct } from '../../../support/collections.js';
import { globMatcher } from '../../../support/glob.js';

const WILDCARD = /[*?[\]{}\\()!+@|]/;

export const isGlob = (pattern: string): boolean => /[*?[{]/.test(pattern);

/** Whether a file is one that `pattern` names, or lies in a folder that it names. */
export function fileMatcher(pattern: string): (name: string) => boolean {
  const matches = globMatcher(pattern);
  return (name) => name.split('/').some((_, index, steps) => matches(steps.slice(0, index + 1).join('/')));
}

/** The library only lists: its own matching can take years over a pattern such as `*?*?*?`. */
export async function filesMatching(folder: string, pattern: string): Promise<string[]> {
  const wide = widened(pattern);
  // Spark keeps the parts of unfinished tasks there.
  const options = { cwd: folder, expandDirectories: false, ignore: ['**/_temporary/**'] };
  // A last `*` stands for files alone, so that `**/orders*` leaves the folder `orders_old` out.
  if (pattern.endsWith('*')) return (await glob(wide, options)).filter(globMatcher(pattern));
  const matches = globMatcher(pattern);
  const entries = await glob(wide, { ...options, onlyFiles: false });
  const folders = entries.filter((name) => name.endsWith('/') && matches(name.slice(0, -1)));
  const within = folders.map((name) => `${escapePath(name)}**`);
  const parts = within.length ? await glob(within, options) : [];
  return distinct([...entries.filter((name) => !name.endsWith('/') && matches(name)), ...parts]);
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
