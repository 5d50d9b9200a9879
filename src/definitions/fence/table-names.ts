import { nameOfParts, nameParts } from '../../sql/dialect.js';

/** In bytes. PostgreSQL cuts a longer name, and so takes any ending. */
const LONGEST_NAME = 63;

/** The parts of a name as they are compared. Servers differ on case, so that is left out. */
export const foldedParts = (table: string): string[] =>
  nameParts(table).map((part) =>
    Buffer.from(part)
      .toString('utf8', 0, LONGEST_NAME)
      .replace(/\uFFFD$/, '')
      .toLowerCase(),
  );

export const foldedName = (table: string): string => foldedParts(table).at(-1) ?? '';
export const foldedSchema = (table: string): string => foldedParts(table).at(-2) ?? '';

export const hasSchema = (table: string): boolean => nameParts(table).length > 1;
export const bareNameOf = (table: string): string => nameOfParts(nameParts(table).slice(-1));
export const withoutCatalog = (table: string): string => nameOfParts(nameParts(table).slice(-2));
