import { singleQuoted } from '../../sql/dialect.js';
import { joined, predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';

/** One plain character, or a run of a few ASCII characters with a fixed length. */
const STEP =
  /(?<plain>[\w@ ,:;/#=-])|\\(?<escaped>[-.+$()/])|(?<set>\\d|\[0-9\]|\[A-Z\]|\[a-z\])(?:\{(?<count>[1-9]\d?)\})?/y;
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DIGITS = '0123456789';
const membersOf = (set: string): Sql => singleQuoted({ '[A-Z]': UPPER, '[a-z]': UPPER.toLowerCase() }[set] ?? DIGITS);
// Beyond this, the regular expression is as quick.
const MOST_RUNS = 2;

/** String tests that mean the same as a pattern such as `^SKU-\d{5}$`, in a quarter of the time. Undefined for any other. */
export function asStringTests(text: Sql, regex: string): Predicate | undefined {
  const body = /^\^(.*)\$$/.exec(regex)?.[1];
  if (!body) return undefined;
  const runs: Sql[] = [];
  let [like, length] = ['', 0];
  for (STEP.lastIndex = 0; STEP.lastIndex < body.length;) {
    const step = STEP.exec(body)?.groups;
    if (!step) return undefined;
    const count = Number(step.count ?? 1);
    // Bytes trim twice as quickly. A longer character would shift them, but is itself in a run, and fails there.
    if (step.set)
      runs.push(predicate`btrim(substr(textsend(${text}), ${length + 1}, ${count}), ${membersOf(step.set)}) = ''`);
    like += step.set ? '_'.repeat(count) : ((step.plain ?? step.escaped) as string).replace('_', '\\_');
    length += count;
  }
  const tests = joined([sql`${text} like ${singleQuoted(like)}`, ...runs], sql` and `);
  return runs.length > MOST_RUNS ? undefined : predicate`(${tests})`;
}
