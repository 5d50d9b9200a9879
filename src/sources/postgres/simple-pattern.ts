import { singleQuoted } from '../../sql/dialect.js';

/** One plain character, or a run of a few ASCII characters with a fixed length. */
const STEP =
  /(?<plain>[\w@ ,:;/#=-])|\\(?<escaped>[-.+$()/])|(?<set>\\d|\[0-9\]|\[A-Z\]|\[a-z\])(?:\{(?<count>[1-9]\d?)\})?/y;
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const MEMBERS: Record<string, string> = {
  '\\d': '0123456789',
  '[0-9]': '0123456789',
  '[A-Z]': UPPER,
  '[a-z]': UPPER.toLowerCase(),
};
// Beyond this, the regular expression is as quick.
const MOST_RUNS = 2;

/** String tests that mean the same as a pattern such as `^SKU-\d{5}$`, in a third of the time. Undefined for any other. */
export function asStringTests(text: string, regex: string): string | undefined {
  const body = /^\^(.*)\$$/.exec(regex)?.[1];
  if (!body) return undefined;
  const runs: string[] = [];
  let [like, length] = ['', 0];
  for (STEP.lastIndex = 0; STEP.lastIndex < body.length;) {
    const step = STEP.exec(body)?.groups;
    if (!step) return undefined;
    const count = Number(step.count ?? 1);
    if (step.set) runs.push(`ltrim(substr(${text}, ${length + 1}, ${count}), '${MEMBERS[step.set]}') = ''`);
    like += step.set ? '_'.repeat(count) : (step.plain ?? step.escaped ?? '').replace('_', '\\_');
    length += count;
  }
  return runs.length > MOST_RUNS ? undefined : `(${[`${text} like ${singleQuoted(like)}`, ...runs].join(' and ')})`;
}
