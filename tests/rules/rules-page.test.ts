import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { RULE_KINDS } from '../../src/rules/index.js';
import { projectOn } from '../helpers/files.js';

const page = readFileSync('docs/rules.md', 'utf8');
const files = Object.fromEntries([...page.matchAll(/```csv (\S+)\n([^]*?)```/g)].map(([, name, text]) => [name, text]));
const examples = [...page.matchAll(/```yaml\n([^]*?)^# (.*)\n```/gm)].map(([, rule, outcome]) => ({
  rule: parse(rule),
  outcome,
}));

test('every kind has an example', () => {
  expect(new Set(examples.map(({ rule }) => rule.kind))).toEqual(new Set(RULE_KINDS.map(({ name }) => name)));
});

test.each(examples)('the example of $rule.kind gives what the page says', async ({ rule, outcome }) => {
  const { results } = await projectOn(files, { key: 'id', rules: { r: rule } }).evaluate();
  expect(results.map(({ status, message }) => `${status}: ${message}`)).toEqual([outcome]);
});
