import { defineConfig } from 'vitest/config';

const suite = (name, files, options = {}) => ({
  define: { SUITE: JSON.stringify(name === 'long' ? 'core' : name) },
  test: {
    name,
    include: [`tests/${files}.test.ts`],
    globals: true,
    setupFiles: 'tests/helpers/setup.ts',
    sequence: { hooks: 'list' },
    deps: { interopDefault: false },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    ...options,
  },
});

const NEED_MORE_THAN_NODE = 'tests/{servers,trino,odbc,storage,browser}/**';

// The contract runs on files with Node alone, and again on each kind of server.
export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'tests/helpers/template-store.js',
    projects: [
      suite('core', '**/*', { exclude: [NEED_MORE_THAN_NODE, '**/*.long.test.ts'], isolate: false }),
      suite('long', '**/*.long', { exclude: [NEED_MORE_THAN_NODE], isolate: false }),
      suite('servers', '{servers,contract}/**/*'),
      // Once in many thousand queries, the small test cluster fails a sound one with an internal error.
      suite('trino', '{trino,contract}/**/*', { retry: 1, testTimeout: 360_000 }),
      suite('odbc', '{odbc,contract}/**/*'),
      suite('storage', '{storage,contract}/**/*'),
      suite('browser', 'browser/**/*'),
    ],
  },
});
