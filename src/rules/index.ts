import type { RuleKind } from './kind.js';
import { expression } from './kinds/expression.js';
import { freshness } from './kinds/freshness.js';
import { length } from './kinds/length.js';
import { metric } from './kinds/metric.js';
import { pattern } from './kinds/pattern.js';
import { range } from './kinds/range.js';
import { reference } from './kinds/reference.js';
import { required } from './kinds/required.js';
import { type } from './kinds/type.js';
import { unique } from './kinds/unique.js';
import { values } from './kinds/values.js';

export const RULE_KINDS: RuleKind[] = [
  required,
  type,
  range,
  length,
  values,
  pattern,
  expression,
  unique,
  reference,
  metric,
  freshness,
];
