import type { CountryCode, NumberingPlan } from 'libphonenumber-js/core';
import { UserError } from '../../support/errors.js';

/** What the library's plans have beyond their declared type. */
interface Plan extends NumberingPlan {
  callingCode(): string;
  nationalNumberPattern(): string;
  nationalPrefix(): string | 0 | undefined;
  type(name: 'FIXED_LINE' | 'MOBILE'): { pattern(): string } | undefined;
}

export interface Numbering {
  callingCode: string;
  /** Undefined for a code that belongs to no country, such as 800. */
  country?: string;
  /** Of a number without its calling code or trunk prefix. */
  lengths: number[];
  /** A pattern for those that may be in use. */
  inUse: string;
  trunkPrefix?: string;
  /** What is dialled there in place of the plus. */
  exitCode?: string;
}

export interface NumberingPlans {
  /** For each calling code, that of the largest country that has it. */
  main: Numbering[];
  /** The countries that share a code with a larger one, each with a pattern for how its numbers start. */
  minor: { callingCode: string; country: string; start: string }[];
  of(country: string): Numbering;
}

/** What libphonenumber knows of the world's phone numbers. */
export async function numberingPlans(): Promise<NumberingPlans> {
  const [{ Metadata }, { default: data }] = await Promise.all([
    import('libphonenumber-js/core'),
    import('libphonenumber-js/metadata.min.json'),
  ]);
  function planOf(countryOrCode: string): Plan {
    const metadata = new Metadata(data);
    metadata.selectNumberingPlan(countryOrCode as CountryCode);
    return metadata.numberingPlan as Plan;
  }
  const shared = Object.entries(data.country_calling_codes) as [string, [string, ...string[]]][];
  return {
    main: [
      ...shared.map(([, [country]]) => ({ ...numberingOf(planOf(country)), country })),
      ...Object.keys(data.nonGeographic).map((code) => numberingOf(planOf(code))),
    ],
    minor: shared.flatMap(([callingCode, [largest, ...others]]) =>
      others
        .map((country) => ({ callingCode, country, start: ownStart(planOf(country), planOf(largest)) }))
        .filter(({ start }) => start),
    ),
    of(country) {
      if (!Object.hasOwn(data.countries, country))
        throw new UserError(`There are no phone numbers for the "country" ${country}. Give a code such as GB or US.`);
      return numberingOf(planOf(country));
    },
  };
}

function numberingOf(plan: Plan): Numbering {
  const exitCode = (plan.defaultIDDPrefix() || plan.IDDPrefix() || '').replace('~', '');
  return {
    callingCode: plan.callingCode(),
    lengths: plan.possibleLengths(),
    inUse: plan.nationalNumberPattern(),
    trunkPrefix: plan.nationalPrefix() || undefined,
    exitCode: /^\d+$/.test(exitCode) ? exitCode : undefined,
  };
}

/** Numbers that could be either country's are the larger one's. */
function ownStart(plan: Plan, largest: Plan): string {
  const kinds = (['FIXED_LINE', 'MOBILE'] as const).flatMap((kind) => {
    const pattern = plan.type(kind)?.pattern();
    return pattern && pattern !== largest.type(kind)?.pattern() ? pattern : [];
  });
  return plan.leadingDigits() || (largest.leadingDigits() ? '' : kinds.join('|'));
}
