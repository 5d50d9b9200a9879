import { createRequire } from 'node:module';
import type * as ClassValidator from 'class-validator';

// The package's index also loads every validator that Assay does not use, which adds 0.1 s to each command.
const load = createRequire(import.meta.url);
export const { ValidateBy } = load('class-validator/cjs/decorator/common/ValidateBy.js') as typeof ClassValidator;
const { Validator } = load('class-validator/cjs/validation/Validator.js') as typeof ClassValidator;

export const validator = new Validator();
