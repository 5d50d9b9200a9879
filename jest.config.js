const project = (name, testMatch, ...setup) => ({
  displayName: name,
  testMatch,
  setupFilesAfterEnv: ['<rootDir>/tests/helpers/cleanup.ts', ...setup],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['ts-jest', { useESM: true, diagnostics: false, tsconfig: 'tests/tsconfig.json' }] },
});

// The contract suites run twice: on files with Node alone, and on the database servers.
export default {
  testTimeout: 120_000,
  maxWorkers: 2,
  globalSetup: '<rootDir>/tests/helpers/template-store.js',
  workerIdleMemoryLimit: '1500MB',
  projects: [
    {
      ...project('core', ['<rootDir>/tests/**/*.test.ts']),
      testPathIgnorePatterns: ['<rootDir>/tests/(servers|trino|odbc|storage|browser)/'],
      globals: { SUITE: 'core' },
    },
    { ...project('servers', ['<rootDir>/tests/{servers,contract}/**/*.test.ts']), globals: { SUITE: 'servers' } },
    {
      ...project('trino', ['<rootDir>/tests/{trino,contract}/**/*.test.ts'], '<rootDir>/tests/trino/second-try.ts'),
      globals: { SUITE: 'trino' },
    },
    { ...project('odbc', ['<rootDir>/tests/{odbc,contract}/**/*.test.ts']), globals: { SUITE: 'odbc' } },
    { ...project('storage', ['<rootDir>/tests/{storage,contract}/**/*.test.ts']), globals: { SUITE: 'storage' } },
    project('browser', ['<rootDir>/tests/browser/**/*.test.ts']),
  ],
};
