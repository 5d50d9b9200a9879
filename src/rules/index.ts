import type { RuleKind } from './kind.js';
import { anomaly } from './kinds/anomaly.js';
import { change } from './kinds/change.js';
import { dependency } from './kinds/dependency.js';
import { drift } from './kinds/drift.js';
import { duplicates } from './kinds/duplicates/duplicates.js';
import { expression } from './kinds/expression.js';
import { format } from './kinds/format.js';
import { freshness } from './kinds/freshness.js';
import { length } from './kinds/length.js';
import { metric } from './kinds/metric.js';
import { pattern } from './kinds/pattern.js';
import { range } from './kinds/range.js';
import { reconcile } from './kinds/reconcile/reconcile.js';
import { reference } from './kinds/reference/reference.js';
import { required } from './kinds/required.js';
import { schema } from './kinds/schema/schema.js';
import { sqlRule } from './kinds/sql.js';
import { standard } from './kinds/standard.js';
import { type } from './kinds/type.js';
import { unchanged } from './kinds/unchanged/unchanged.js';
import { unique } from './kinds/unique.js';
import { values } from './kinds/values.js';

export const RULE_KINDS: RuleKind[] = [
  required,
  type,
  range,
  length,
  values,
  pattern,
  format,
  expression,
  unique,
  reference,
  dependency,
  duplicates,
  standard,
  sqlRule,
  reconcile,
  unchanged,
  metric,
  freshness,
  schema,
  change,
  anomaly,
  drift,
];
