import { StoredResult } from '../../monitor/results/entities.js';
import { restOfMove, roughly, segmentInWords, type Cause } from '../../support/cause.js';
import { grouped, percent } from '../../support/wording.js';

interface Bar {
  label: string;
  /** From 0 to 100. */
  length: number;
  text: string;
  tone: 'fail' | 'skip';
}

/** A cause as two bars: its share of the failing rows beside that of the passing, or its figure beside the usual one. */
export function causeBars(
  cause: Cause,
  whole: Pick<StoredResult, 'checked' | 'failed'>,
): { segment: string; bars: Bar[]; note?: string } {
  const segment = segmentInWords(cause);
  const { checked, failed, value, expected } = cause;
  if (checked === undefined || failed === undefined) {
    const longest = Math.max(Math.abs(Number(value)), Math.abs(Number(expected))) || 1;
    const bar = (label: string, figure: number, tone: Bar['tone']): Bar => ({
      ...{ label, tone, length: (100 * Math.abs(figure)) / longest },
      text: roughly(figure),
    });
    return {
      segment,
      note: restOfMove(cause),
      bars: [bar('This window', Number(value), 'fail'), bar('Earlier windows', Number(expected), 'skip')],
    };
  }
  const bar = (label: string, part: number, all: number, tone: Bar['tone']): Bar => {
    const length = all ? (100 * part) / all : 0;
    return { label, tone, length, text: `${percent(length)}% (${grouped(part)} of ${grouped(all)})` };
  };
  const allFailed = Number(whole.failed);
  return {
    segment,
    bars: [
      bar('Of failing rows', failed, allFailed, 'fail'),
      bar('Of passing rows', checked - failed, Number(whole.checked) - allFailed, 'skip'),
    ],
  };
}
