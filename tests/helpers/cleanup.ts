const steps: (() => unknown)[] = [];

/** Runs after the current test, or after the file if it is called in `beforeAll`. Last in, first out. */
export function cleanUp(step) {
  steps.push(step);
}

/** Gives the function that runs all the steps which are added from now on. */
export function cleanUpFromHere() {
  const first = steps.length;
  return async () => {
    while (steps.length > first) await steps.pop()?.();
  };
}
