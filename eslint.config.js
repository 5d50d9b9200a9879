import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// Imports point down these lists and never up: among the folders of src, and among the features within one.
const LAYERS = {
  src: 'cli demo dashboard auth monitor events store mending profiling outputs engine definitions actions rules matching metrics fields sources sql options support',
  'src/monitor': 'worker authoring runs config violations results baselines tasks',
  'src/events': 'deliveries incidents',
};

const above = (parent, name) => LAYERS[parent].split(' ').slice(0, LAYERS[parent].split(' ').indexOf(name));

function layerRule(parent, name) {
  const outer = parent === 'src' ? [] : above('src', parent.slice('src/'.length));
  const regex = `^(\\.\\./)+(${[...outer, ...above(parent, name), 'daemon.js', 'app.module.js'].join('|')})(/|$)`;
  const rule = ['error', { patterns: [{ regex, message: 'Imports point down.' }] }];
  return { files: [`${parent}/${name}/**`], ignores: ['src/{cli,demo}/**'], rules: { 'no-restricted-imports': rule } };
}

const STATEMENT = String.raw`/^\(?\s*(select|insert into|update \w+ set|delete from|(create|alter|drop) (table|index|view))\s/`;
const STATEMENT_RULES = [`Literal[value=${STATEMENT}]`, `TemplateElement[value.raw=${STATEMENT}]`].map((selector) => ({
  selector,
  message: "Write a query on the data as a Select, and one on the store in its table's repository.",
}));
const STATEMENT_TAG = { ...STATEMENT_RULES[0], selector: 'TaggedTemplateExpression[tag.name="statement"]' };
const STORE_SQL = {
  selector:
    'CallExpression[callee.property.name="query"][callee.object.name="db"], ImportDeclaration[source.value=/store.sql.js$/] > ImportSpecifier[imported.name=/^select/]',
  message: "Store queries belong in their table's repository.",
};

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, varsIgnorePattern: '^_$' }] },
  },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.vitest, ...globals.browser, SUITE: 'readonly' } } },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
    },
  },
  Object.entries(LAYERS).flatMap(([parent, names]) => names.split(' ').map((name) => layerRule(parent, name))),
  {
    files: ['src/**/*.ts'],
    // An import writes the SQL of a user's rule, and runs none.
    ignores: ['src/{sql,sources,store}/**', 'src/definitions/imports/**', 'src/**/*.repository.ts'],
    rules: { 'no-restricted-syntax': ['error', ...STATEMENT_RULES, STATEMENT_TAG, STORE_SQL] },
  },
);
