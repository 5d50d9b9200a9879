import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// Imports point down this list and never up.
const layers = [
  'cli',
  'demo',
  'dashboard',
  'auth',
  'monitor',
  'events',
  'store',
  'mending',
  'profiling',
  'outputs',
  'engine',
  'definitions',
  'actions',
  'rules',
  'metrics',
  'fields',
  'sources',
  'sql',
  'options',
  'support',
];

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.jest, ...globals.browser, SUITE: 'readonly' } } },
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
  layers.slice(1).map((layer, index) => ({
    files: [`src/${layer}/**`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: `^(\\.\\./)+(${layers.slice(0, index + 1).join('|')})/`, message: 'Imports point down.' },
          ],
        },
      ],
    },
  })),
);
