import { either, inAnyCase } from './grammar.js';

const words = (list: string): string => inAnyCase(either(list.toLowerCase()));

/** Those of the United States, Canada and Australia. */
export const REGION_CODE = words(`
  AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV NY OH OK OR PA PR
  RI SC SD TN TX UT VA VT WA WI WV WY AB BC MB NB NL NS NT NU ON PE QC SK YT ACT NSW QLD SA TAS VIC D\\.C\\.?`);

/** The same in full, and the counties of England. */
export const REGION_NAME = `(?:[A-Za-z ]+${words('shire')}|${words(`
  Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Georgia Hawaii Idaho Illinois Indiana
  Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska
  Nevada New_Jersey New_Mexico New_York North_Carolina North_Dakota Ohio Oklahoma Oregon Pennsylvania Rhode_Island
  South_Carolina South_Dakota Tennessee Texas Utah Vermont Virginia Washington West_Virginia Wisconsin Wyoming
  Alberta British_Columbia Manitoba New_Brunswick Nova_Scotia Ontario Quebec Québec Saskatchewan
  New_South_Wales Queensland South_Australia Tasmania Victoria Western_Australia
  Cornwall Cumbria Devon Dorset East_Sussex Essex Kent Merseyside Middlesex Norfolk Northumberland Somerset Suffolk
  Surrey West_Midlands West_Sussex`)})`;

/** Where no comma follows a street, it ends at one of these. */
export const STREET_TYPE = words(
  'Street St Avenue Ave Road Rd Boulevard Blvd Drive Dr Lane Ln Way Court Ct Place Pl Parkway Pkwy Terrace Close Square',
);

const UNIT_WORD = words('apartment apt appt flat suite ste unit room floor level building bldg whg top');
const UNIT_NUMBER = '(?:[A-Za-z]?-?\\d+[A-Za-z]?|[A-Za-z])';
const ONE_UNIT = `(?:(?:${UNIT_WORD}(?:\\.? #?|\\.)|# ?)${UNIT_NUMBER}|\\d+[A-Za-z]{2} ${words('floor')})`;
export const UNIT = `${ONE_UNIT}(?:,? ${ONE_UNIT})*`;

export const POSTCODE_AFTER_TOWN = either(`
  [A-Za-z]{1,2}\\d[A-Za-z\\d]?_?\\d[A-Za-z]{2}
  [A-Za-z]\\d[A-Za-z]_?\\d[A-Za-z]\\d
  [A-Z]\\d[\\dW]_?[A-Z][A-Z\\d]{3}
  \\d{5}-\\d{3,4}
  \\d{3}-\\d{4}
  \\d{3}_\\d{2,3}
  \\d{4}_?[A-Z]{2}
  \\d{4,6}`);

/** As in `D-10115`, it may start with its country's letters. */
export const POSTCODE_BEFORE_TOWN = `(?:[A-Z]{1,2}-)?${either('\\d{4}_?[A-Z]{2} \\d{3}_\\d\\d \\d{2,5}-\\d{3} \\d{4,6}')}`;
