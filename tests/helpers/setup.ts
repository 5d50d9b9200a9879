import { forgetSecrets } from '../../src/support/secrets.js';
import { cleanUpFromHere } from './cleanup.js';

// Vitest calls what a hook returns once the test, or the file, has ended.
beforeEach(() => cleanUpFromHere());
const cleanUpFile = cleanUpFromHere();

// Files share a process, since loading Assay for each would take longer than most of them.
afterAll(async () => {
  await cleanUpFile();
  vi.restoreAllMocks();
  forgetSecrets();
});
