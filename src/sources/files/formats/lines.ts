import { sum } from '../../../support/collections.js';

/** What was found in a file. A place never quotes a cell, since it goes into mail. */
export interface Findings {
  count: number;
  /** Where the first few are, and what each is. */
  places: string[];
  /** How many lines they cover. */
  lines: number;
}

/** What could not be read, or looks like data and was not checked. */
export type Malformed = Findings;

/** What was taken for something other than data. */
export interface PassedOver extends Findings {
  /** The size of the whole, and the lines that are neither malformed nor passed over. */
  outOf: Census;
}

interface Census {
  lines: number;
  header: number;
  blank: number;
  checked: number;
}

export interface Account {
  malformed?: Malformed;
  passedOver?: PassedOver;
}

/** A run of lines, both ends included. */
export interface Span {
  line: number;
  lastLine: number;
}

const PLACES_KEPT = 10;

export const lengthOf = ({ line, lastLine }: Span): number => lastLine - line + 1;
export const spanInWords = ({ line, lastLine }: Span): string =>
  line === lastLine ? `line ${line}` : `lines ${line} to ${lastLine}`;

/** Counts findings, and keeps those that come first in the file. */
class FindingList {
  private count = 0;
  private lines = 0;
  private readonly kept: { position: number; place: string }[] = [];

  add(place: string, lines: number, position = Number.MAX_SAFE_INTEGER): void {
    this.count++;
    this.lines += lines;
    const index = this.kept.findLastIndex((other) => other.position <= position) + 1;
    this.kept.splice(index, 0, { position, place });
    this.kept.splice(PLACES_KEPT);
  }

  get findings(): Findings {
    return { count: this.count, lines: this.lines, places: this.kept.map(({ place }) => place) };
  }
}

/** Where each line of one file went. A reader enters every line once. */
export class LineTally {
  readonly census: Census = { lines: 0, header: 0, blank: 0, checked: 0 };
  readonly malformed = new FindingList();
  readonly passedOver = new FindingList();
  /** Neighbours that are taken for the same thing are named together. */
  private run?: Span & { takenFor: string };

  /** `fault` completes a sentence that starts with the number of the first line. */
  report(span: Span, fault: string): void {
    this.malformed.add(`line ${span.line} ${fault}`, lengthOf(span), span.line);
  }

  passOver({ line, lastLine }: Span, takenFor: string): void {
    if (this.run?.takenFor !== takenFor || this.run.lastLine !== line - 1) this.endRun();
    this.run = { line: this.run?.line ?? line, lastLine, takenFor };
  }

  close(): Required<Account> {
    this.endRun();
    return { malformed: this.malformed.findings, passedOver: { ...this.passedOver.findings, outOf: this.census } };
  }

  private endRun(): void {
    const { run } = this;
    if (run) this.passedOver.add(`${spanInWords(run)} (${run.takenFor})`, lengthOf(run), run.line);
    this.run = undefined;
  }
}

/** The accounts of several files as one. A place starts with its file's `label`, where there is one. */
export function totalOf(accounts: (Account & { label?: string })[]): Required<Account> {
  const findings = (kind: keyof Account): Findings => ({
    count: sum(accounts.map((account) => account[kind]?.count ?? 0)),
    lines: sum(accounts.map((account) => account[kind]?.lines ?? 0)),
    places: accounts.flatMap(
      ({ label, [kind]: found }) => found?.places.map((place) => (label ? `${label}: ${place}` : place)) ?? [],
    ),
  });
  const total = (key: keyof Census): number => sum(accounts.map(({ passedOver }) => passedOver?.outOf[key] ?? 0));
  const outOf = { lines: total('lines'), header: total('header'), blank: total('blank'), checked: total('checked') };
  return { malformed: findings('malformed'), passedOver: { ...findings('passedOver'), outOf } };
}
