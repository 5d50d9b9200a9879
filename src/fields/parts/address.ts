import { not, when } from '../../sql/predicate.js';
import { sql } from '../../sql/sql.js';
import {
  POSTCODE_AFTER_TOWN,
  POSTCODE_BEFORE_TOWN,
  REGION_CODE,
  REGION_NAME,
  STREET_TYPE,
  UNIT,
} from './address-words.js';
import { firstFound, ifShort, isOnlyMarks, LETTER, MARK, orNothing, rewritten, type Grammar } from './grammar.js';

const PIECES = ['street', 'number', 'town', 'region', 'postcode', 'country'] as const;
export const ADDRESS_PARTS = [...PIECES, 'unit'] as const;

const SPACE = ` \\t\\u00a0${MARK}`;
/** What lies between two commas. */
const LINE = `[^,${MARK}]`;
const PLACE = `'?${LETTER}[^,${MARK}\\d]*`;
/** As `Praha 1` and `Paris Cedex 08`. */
const DISTRICT = `${PLACE}(?: \\d\\d?[^,${MARK}\\d]*)?`;
const STREET_END = `[^, \\d] ${STREET_TYPE}\\.?(?: [NSns]?[NSEWnsew]\\.?)?`;
const NUMBER = '\\d+[A-Za-z]?(?: ?[-/] ?\\d*[A-Za-z\\d])*(?: bis| ter| [1-3]/[2-4])?';
/** A firm or a house, before the street. */
const PREMISES = `(?:[^,${MARK}\\d]+, )*`;
const UNIT_WITHIN = `(?:^|,? )(${UNIT})(,| |$)`;

const ending = (street: string, town: string, region = '', postcode = '', country = ''): string =>
  [street, town, region, postcode, country, ''].join(MARK);

/** The ways in which an address ends. The first that fits leaves a mark at the end, and then no other does. */
const ENDINGS: [string, string][] = [
  // Springfield, IL 62704, USA
  [
    `(?:,|(${STREET_END})) (${PLACE}),? (${REGION_CODE})(?:,? (${POSTCODE_AFTER_TOWN})(?:,? (${PLACE}))?|, (${PLACE}))?$`,
    ending('$1', '$2', '$3', '$4', '$5$6'),
  ],
  // Guildford, Surrey, GU1 3AA; London SW1A 2AA
  [
    `(?:, (${PLACE}), (${REGION_NAME})(?:,? (${POSTCODE_AFTER_TOWN}))?|(?:,|(${STREET_END})) (${PLACE}),? (${POSTCODE_AFTER_TOWN}))(?:, (${PLACE}))?$`,
    ending('$4', '$1$5', '$2', '$3$6', '$7'),
  ],
  // 10115 Berlin, Germany; 20121 Milano MI
  [
    `([^, ],|\\d[A-Za-z]?) (${POSTCODE_BEFORE_TOWN}),? (?:(${PLACE}[a-zà-ü]) \\(?([A-Z]{2})\\)?|(${DISTRICT}))(?:(?:, (${PLACE}))?, (${PLACE}))?$`,
    ending('$1', '$3$5', '$4$6', '$2', '$7'),
  ],
  // With no postcode, a town is known only by following the street. A line with no end to its street is given up.
  [
    `^([, ]*${PREMISES}(?:${NUMBER}, )?${LINE}*\\d${LINE}*), (${PLACE})$|^\\d${LINE}* [A-Z]{2} \\d{5}(?:-\\d{4})?$`,
    ending('$1', '$2'),
  ],
  [`^([, ]*(?:\\d+, )?${LINE}+(?:, \\d+[A-Za-z]?)?)$`, ending('$1', '')],
];

const STREET = `(?:[^,${MARK} /-]${LINE}*)?[^,${MARK} \\d/-]`;
const NUMBERED_STREET = `${STREET}(?: \\d+)?`;
/** A district, after it. */
const BEYOND = `(?:,[^${MARK}]*)?`;
/** Without a house number, it takes a long postcode to believe that this is an address at all. */
const LONG_POSTCODE = `(?:${MARK}[^${MARK}]*){2}${MARK}[^${MARK}]{5}.*`;
const STREET_AND_NUMBER = orNothing(
  `[, ]*(?:${[
    `(?:(${NUMBER}), |${PREMISES}(${NUMBER}) )(${NUMBERED_STREET})${BEYOND}`,
    `${PREMISES}(${STREET}),? ?(${NUMBER}(?: [A-Za-z])?)${BEYOND}`,
  ].join('|')})(${MARK}.*)|[, ]*${PREMISES}(${PLACE}),?(${LONG_POSTCODE})`,
);

/** A postal address in one value, as it is written in Europe, North America and Australia. */
export const addressGrammar: Grammar = (dialect, whole, { part }) => {
  const spaced = dialect.replace(ifShort(dialect, whole), `[${SPACE},\\r\\n]+$|[${SPACE}]+`, ' ');
  const clean = dialect.replace(sql`trim(${spaced})`, ' ?(?:[,\\r\\n] ?)+', ', ');
  const pieces = rewritten(dialect, clean, [UNIT_WITHIN, '$2'], ...ENDINGS, [
    STREET_AND_NUMBER,
    `$3$4$7${MARK}$1$2$5$6$8`,
  ]);
  const isUnfit = isOnlyMarks(dialect, pieces, 1);
  const position = PIECES.findIndex((piece) => piece === part) + 1;
  const unit = firstFound(dialect, clean, UNIT_WITHIN, '$1');
  return {
    part: position ? dialect.piece(pieces, MARK, position) : when(not(isUnfit), unit),
    isUnfit,
  };
};
