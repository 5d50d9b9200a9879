type Rule = Record<string, unknown>;

const SENTENCES: Record<string, (rule: Rule, field: string) => string> = {
  required: ({ failAbove }, field) => `${failAbove ? 'Enough rows' : 'Every row'} should have ${field}.`,
  expression: ({ expect }) => `Every row should have ${String(expect).replace(/[{}]/g, '')}.`,
  unique: (_, field) => `No two rows should have the same ${field}.`,
  values: ({ forbidden }, field) =>
    forbidden ? `No ${field} should be a word for NULL.` : `Every ${field} should be one of the usual values.`,
  standard: (_, field) => `Every ${field} should be spelled in the usual way.`,
  format: ({ format }, field) => `Every ${field} should be a valid ${String(format)}.`,
  type: ({ type }, field) => `Every ${field} should be a valid ${String(type)}.`,
  pattern: (_, field) => `Every ${field} should have the usual shape.`,
  range: ({ min }, field) =>
    `Every ${field} should be ${typeof min === 'string' ? 'a real date' : 'of a plausible size and sign'}.`,
  freshness: ({ maxAge }, field) => `The newest ${field} should be at most ${String(maxAge)} old.`,
  dependency: ({ from }, field) => `Rows with the same ${String(from)} should have the same ${field}.`,
  reference: ({ in: other }, field) =>
    `Every ${field} should be found in ${String((other as Rule).table ?? 'the other table')}.`,
  schema: () => 'The columns should stay as they are.',
  anomaly: ({ metric }, field) =>
    `${metric === 'row_count' ? 'The number of rows' : metric === 'null_percent' ? `The share of rows without ${field}` : `The typical ${field}`} should be about what it usually is.`,
  change: () => 'The size of the table should not jump.',
};

/** What a suggested rule holds the data to. It is read when the rule fails, when the reason for it is no longer true. */
export function expectationOf(rule: Rule): string | undefined {
  return SENTENCES[String(rule.kind)]?.(rule, [rule.field ?? rule.fields].flat().join(' and '));
}
