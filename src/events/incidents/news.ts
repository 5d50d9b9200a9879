import type { EventType } from '../../actions/notice.js';
import { distinct } from '../../support/collections.js';
import type { Status } from '../../support/status.js';

export type Trouble = 'warn' | 'fail' | 'error';

/** What an incident knows of one window that is in trouble, or of the whole table. */
export interface Troubled {
  /** In milliseconds. Undefined for the whole table. */
  start?: number;
  /** Whether it is the new rows of one run, and no window of time. */
  isIncrement?: boolean;
  isInLedger?: boolean;
  status: Trouble;
  /** The statuses for which an event has fired. */
  announced: Trouble[];
  failed: number | null;
  /** Whether rows have begun to fail while nobody could be told. */
  hasUntoldRows?: boolean;
  /** Whether it was last seen while nobody could be told. */
  wasMuted?: boolean;
}

/** What a run has found in one partition. */
export interface Sighting {
  /** `gone` if nothing is left there that could fail. */
  status: Status | 'gone';
  /** Undefined for the whole table. */
  window?: { label: string; start: number; isIncrement?: boolean };
  failed?: number | null;
  hasNewViolations?: boolean;
  /** Whether the ledger holds all its failing rows, and will see them mended. */
  isInLedger?: boolean;
  /** Overrules the horizon, in either direction. */
  isKept?: boolean;
  /** Whether it is no reason to open an incident or widen one. */
  isOldNews?: boolean;
}

export const OPENINGS = { warn: 'warned', fail: 'failed', error: 'error' } as const;

/** Decides what is news in each partition of one incident. */
export class Teller<S extends Sighting> {
  /** Whether a silence has just ended. */
  hasUnmuted = false;
  readonly events: [EventType, S][] = [];

  constructor(
    public announced: Trouble[],
    private readonly mayTell: boolean,
  ) {}

  /** Once the newest partition can be checked again, the next error is news. */
  forgetError(): void {
    this.announced = this.announced.filter((status) => status !== 'error');
  }

  see(sighting: S & { status: Trouble }, known?: Troubled): Troubled {
    const { status, window, hasNewViolations, failed = null } = sighting;
    const announced = (known?.announced ?? []).filter((told) => told !== 'error' || status === 'error');
    // A window's rows can be told by their count alone. A whole table's would be told whenever it grew.
    const hasGrown = !!window && !!known && Number(failed) > (known.failed ?? Infinity);
    const hasNewRows = !!hasNewViolations || hasGrown || !!known?.hasUntoldRows;
    const seen = {
      start: window?.start,
      isIncrement: window?.isIncrement,
      isInLedger: sighting.isInLedger,
      status,
      announced,
      failed: failed ?? known?.failed ?? null,
    };
    if (!this.mayTell) return { ...seen, hasUntoldRows: hasNewRows, wasMuted: true };
    this.hasUnmuted ||= !!known?.wasMuted;
    if (announced.includes(status) || (status === 'warn' && announced.includes('fail'))) {
      if (status === 'error') return { ...seen, hasUntoldRows: hasNewRows };
      if (hasNewRows) this.events.push(['newViolations', sighting]);
      return seen;
    }
    // What keeps a rule from being checked is one finding, however many windows meet it. So is a row that is sent again.
    const isRepeat =
      (status === 'error' || (sighting.isInLedger && !hasNewViolations)) && this.announced.includes(status);
    if (!isRepeat) this.events.push([OPENINGS[status], sighting]);
    this.announced = distinct([...this.announced, status]);
    return { ...seen, announced: [...announced, status], ...(status === 'error' && { hasUntoldRows: hasNewRows }) };
  }
}
