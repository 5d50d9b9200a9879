const steps = ((globalThis as { cleanupSteps?: (() => unknown)[] }).cleanupSteps ??= []);
let firstOfTest = 0;

/** Runs after the current test, or after the file if it is called in `beforeAll`. Last in, first out. */
export function cleanUp(step) {
  steps.push(step);
}

async function runFrom(first) {
  while (steps.length > first) await steps.pop()?.();
}

beforeEach(() => void (firstOfTest = steps.length));
afterEach(() => runFrom(firstOfTest));
afterAll(() => runFrom(0));
