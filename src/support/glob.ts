/**
 * Globs with `*`, `**`, `?`, `[a-z]` and `{a,b}`. The usual libraries turn them into regular expressions, which can take
 * years over a short name. This follows every possible position at once, so its time is pattern times name.
 */
type Step = (name: string[], from: Set<number>) => Set<number>;

const PART = /(?<=^|\/)\*\*(?:\/|$)|\*+|\[[!^]?\]?[^\]/]*\]|\\.|./gsu;

const reaching =
  (ends: (name: string[], start: number) => number[]): Step =>
  (name, from) =>
    new Set([...from].flatMap((start) => ends(name, start)));

type Test = (character: string) => boolean;

const isThereAnd = (fits: Test, character?: string): boolean => character !== undefined && fits(character);

const one = (fits: Test): Step => reaching((name, start) => (isThereAnd(fits, name[start]) ? [start + 1] : []));

/** A set visits what is added to it, so each position is reached once. */
const any =
  (fits: Test): Step =>
  (name, from) => {
    const reached = new Set(from);
    for (const position of reached) if (isThereAnd(fits, name[position])) reached.add(position + 1);
    return reached;
  };

const inTurn =
  (steps: Step[]): Step =>
  (name, from) =>
    steps.reduce((positions, step) => (positions.size ? step(name, positions) : positions), from);

const either =
  (steps: Step[]): Step =>
  (name, from) =>
    new Set(steps.flatMap((step) => [...step(name, from)]));

const isInName = (character: string): boolean => character !== '/';
const ANYTHING = any(() => true);
const ANY_FOLDERS = either([inTurn([]), inTurn([ANYTHING, one((character) => character === '/')])]);

function classOf(body: string): Step {
  const isNegated = /^[!^]/.test(body);
  const ranges = [...body.slice(Number(isNegated)).matchAll(/(.)(?:-(.))?/gsu)];
  const holds = (character: string): boolean =>
    ranges.some(([, low = '', high = low]) => character >= low && character <= high);
  return one((character) => isInName(character) && holds(character) !== isNegated);
}

function stepOf(part: string): Step {
  if (part === '**/') return ANY_FOLDERS;
  if (part.startsWith('*')) return any(isInName);
  if (part === '?') return one(isInName);
  if (part.length > 2 && part.startsWith('[')) return classOf(part.slice(1, -1));
  return one((character) => character === part.replace(/^\\(?=.)/s, ''));
}

export function globMatcher(pattern: string): (name: string) => boolean {
  // `{1..5}` is another spelling of `[1-5]`.
  const parts: string[] = pattern.replace(/\{(\w)\.\.(\w)\}/g, '[$1-$2]').match(PART) ?? [];
  const endsOpen = /(^|\/)\*\*$/.test(pattern);
  const levels: Step[][][] = [[[]]];
  const add = (step: Step): unknown => levels.at(-1)?.at(-1)?.push(step);
  for (const [index, part] of parts.entries()) {
    if (part === '{' && parts.indexOf('}', index) > 0) levels.push([[]]);
    else if (part === ',' && levels.length > 1) levels.at(-1)?.push([]);
    else if (part === '}' && levels.length > 1) add(either((levels.pop() ?? []).map(inTurn)));
    else add(endsOpen && index === parts.length - 1 ? ANYTHING : stepOf(part));
  }
  const whole = inTurn(levels.flat(2));
  return (text) => {
    const name = [...text];
    return whole(name, new Set([0])).has(name.length);
  };
}

const LONGEST_GLOB = 1000;

export const globFault = (pattern: string): string | undefined =>
  pattern.length > LONGEST_GLOB ? `is longer than ${LONGEST_GLOB} characters, which is the limit.` : undefined;
