import type { Status } from '../../support/status.js';

/** What the server tells the browser to draw. Times are milliseconds since 1970. */
export interface ChartSpec {
  zone: string;
  /** Whether points stand for whole days. */
  daily: boolean;
  unit: string;
  series: Series[];
  marks?: { x: number; label: string; tone: Tone }[];
  floor?: number;
  ceiling?: number;
}

type Tone = Status | 'accent' | 'muted';

export interface Series {
  label: string;
  tone: Tone;
  /** A `band` fills down to the `edge`. */
  style: 'line' | 'limit' | 'edge' | 'band' | 'bar';
  points: { x: number; y: number | null; status?: Status }[];
}
