import type { Section } from '../../options.js';
import { amended, joined, type Translation } from '../finding.js';
import { isTemplate } from './jinja.js';

/** Applies a test's `where`, `severity` and thresholds to its rule. */
export function configured(translation: Translation, config: Section): Translation {
  const { where, severity, enabled } = config;
  const own = translation.rule?.where;
  const isWarning = String(severity).toLowerCase() === 'warn';
  const base = amended(
    translation,
    {
      where: own && where ? `(${own}) and (${where})` : own || where || undefined,
      severity: isWarning ? 'warn' : undefined,
    },
    joined(
      isTemplate(severity) && 'Its severity is a template, so a fault fails it.',
      (enabled ?? true) !== true && 'Only dbt can tell whether it is enabled.',
    ),
  );
  return withThresholds(base, config, isWarning);
}

/** `>10` and `>=11` as the count that may be reached. Undefined for a condition that no threshold can state. */
function mostOf(condition: unknown): number | undefined {
  const [, operator, count] =
    /^\s*(>=(?!\s*0+\s*$)|>|(?:!=|<>)(?=\s*0\s*$))\s*(\d+)\s*$/.exec(String(condition ?? '!=0')) ?? [];
  return operator ? Number(count) - Number(operator === '>=') : undefined;
}

function withThresholds(translation: Translation, config: Section, isWarning: boolean): Translation {
  const { error_if, warn_if, fail_calc, limit } = config;
  const kind = translation.rule?.kind;
  const [fail, warn] = [mostOf(isWarning ? warn_if : error_if), mostOf(warn_if)];
  // dbt counts the rows that are left after `limit`, which may be too few to reach the threshold.
  const countsAll = !fail_calc && fail !== undefined && Number(limit ?? Infinity) > fail;
  if (fail === 0 && countsAll) return translation;
  if (warn === undefined || !countsAll || kind === 'metric' || kind === 'freshness')
    return amended(translation, {}, 'Its thresholds cannot be stated, so any fault counts.');
  const countsValues = kind === 'unique' || kind === 'values';
  return amended(
    translation,
    { failAbove: fail, warnAbove: warn < fail ? warn : undefined },
    joined(countsValues && "dbt's threshold counts values and Assay's counts rows, so it is reached sooner."),
  );
}
