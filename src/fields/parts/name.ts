import { not, when } from '../../sql/predicate.js';
import { sql, type Sql } from '../../sql/sql.js';
import {
  BLANK,
  either,
  firstFound,
  ifShort,
  inAnyCase,
  isOnlyMarks,
  LETTER,
  MARK,
  orNothing,
  rewritten,
  type Grammar,
} from './grammar.js';

export const NAME_PARTS = ['title', 'given', 'middle', 'family', 'suffix'] as const;

/** Stands where a title was. */
const TITLED = '¬';
const WORD = `'?${LETTER}[^ -&(-,/-@\\[-_{-~${MARK}${TITLED}]*`;
const WORDS = `${WORD}(?: ${WORD})*`;
const PIECE = `[^,${MARK}${TITLED}]`;

const PLAIN_TITLES =
  'mr mrs ms mx miss dr prof professor doctor sir dame rev capt herr frau mme mlle dott sra srta mudr judr phdr rndr mgr';
/** Without their dot, these may be names. */
const DOTTED_TITLES = 'ing mag dipl\\.?-ing bc doc drs ir med sig sr fr hon lt col gen sgt';
const TITLE = `(?:${inAnyCase(either(PLAIN_TITLES))}(?:\\. ?| |$)|${inAnyCase(either(DOTTED_TITLES))}\\. ?)`;
const GENERATION = `${inAnyCase(either('jr sr jnr snr ii iii iv 2nd 3rd'))}\\.?`;
const DEGREE = `${either('Ph\\.?_?D PHD phd M\\.?D J\\.?D DDS DVM CPA R\\.?N MBA [BM]Sc CSc LL\\.?[BM] Esq ESQ [CMO]BE [KQ]C')}\\.?`;
const OFFICE = either('C[EFIMOT]O [ES]?VP');
/** After a comma, where it would otherwise pass for a given name. */
const JOB = `(?:[A-Za-z]+[ -]){0,2}${inAnyCase(either('director manager president chairman founder owner partner secretary treasurer engineer consultant officer'))}(?: of [A-Za-z ]+)?`;

const PARTICLES = 'van von vom der den de del della di da dos das du la le ter ten zu bin binti ibn st\\.?';
/** With a capital, these are more often a given name. */
const SMALL_PARTICLES = "al el ben do af av op in 't";

/** Nicknames and remarks count as space. */
const NOISE = `(?:${BLANK}|[${MARK}${TITLED}]|"[^"]*"|“[^“”]*”|\\([^()]*\\))+`;
// A degree needs two words before it: in `Smith, M.D.` it is initials.
const SUFFIXES = `([^ ,],? [^ ,]+)((?:,? (?:${GENERATION}|${DEGREE}|${OFFICE})|, ${JOB})+)$|,? (${GENERATION})(,|$)`;
const TITLES = `(^|, ?)(${TITLE}+)`;
const FAMILY_FIRST = `^${TITLED}?(${PIECE}*[^ ,${MARK}${TITLED}]) ?, ?${TITLED}?(${PIECE}*)$`;
/** Of several places where the family name could start, the first is found. */
const FAMILY_LAST = `(?:${[
  ` (?:${inAnyCase(either(PARTICLES))}|${either(SMALL_PARTICLES)}|[^ ]+ y) ${PIECE}+`,
  `(?: |^${TITLED})[^ ,${MARK}]+`,
  `^${TITLED}?${either(`${PARTICLES} ${SMALL_PARTICLES}`)} ${PIECE}+`,
].join('|')})$`;
const ONE_NAME = orNothing(`${TITLED}?(?:(${WORD})(?: (${WORDS}))?)?(?:${MARK}[ ${TITLED}]?(${WORDS})${MARK})?`);

/** One person's name, as `Dr. Jan van der Berg Jr.` or `SMITH, John`. */
export const nameGrammar: Grammar = (dialect, whole, { part }) => {
  const { piece, text } = dialect;
  // Two people are not one name, and no word holds an ampersand.
  const oneOrTwo = ['and', 'AND', 'und'].reduce<Sql>(
    (before, word) => sql`replace(${before}, ${text(` ${word} `)}, ' & ')`,
    dialect.replace(ifShort(dialect, whole), NOISE, ' '),
  );
  const clean = sql`trim(${oneOrTwo})`;
  const pieces = rewritten(
    dialect,
    clean,
    [SUFFIXES, '$1$4'],
    [TITLES, `$1${TITLED}`],
    [FAMILY_FIRST, `$2${MARK}$1${MARK}`],
    [FAMILY_LAST, `${MARK}$0${MARK}`],
    [ONE_NAME, `$1${MARK}$2${MARK}$3`],
  );
  const isUnfit = isOnlyMarks(dialect, pieces, 2);
  const found = (regex: string, groups: string): Sql => when(not(isUnfit), firstFound(dialect, clean, regex, groups));
  const position = ['given', 'middle', 'family'].indexOf(part) + 1;
  return {
    part: position ? piece(pieces, MARK, position) : part === 'title' ? found(TITLES, '$2') : found(SUFFIXES, '$2$3'),
    isUnfit,
  };
};
