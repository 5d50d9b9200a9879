import { jest } from '@jest/globals';

// Once in many thousand queries, the small test cluster fails a sound one with an internal error. The first failure is printed.
jest.retryTimes(1, { logErrorsBeforeRetry: true });
