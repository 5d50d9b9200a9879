import { defineConfig } from 'vitest/config';

const suite = (name, include, options = {}) => ({
  define: { SUITE: JSON.stringify(options.backends ?? name) },
  test: {
    name,
    include: include.map((pattern) => `tests/${pattern}.test.ts`),
    globals: true,
    setupFiles: 'tests/helpers/setup.ts',
    sequence: { hooks: 'list' },
    deps: { interopDefault: false },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    ...options,
  },
});

// The contract runs on files with Node alone, and again on each kind of server.
export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'tests/helpers/template-store.js',
    projects: [
      suite('core', ['**/*'], { exclude: ['tests/{servers,trino,odbc,storage,browser}/**'], isolate: false }),
      suite('servers', ['{servers,contract}/**/*']),
      // Once in many thousand queries, the small test cluster fails a sound one with an internal error.
      suite('trino', ['{trino,contract}/**/*'], { retry: 1 }),
      suite('odbc', ['{odbc,contract}/**/*']),
      suite('storage', ['{storage,contract}/**/*']),
      suite('browser', ['browser/**/*']),
    ],
  },
});
