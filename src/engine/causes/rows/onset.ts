import { DateTime } from 'luxon';

/** A row with a time. */
interface Moment {
  time: number;
  fails: boolean;
}

// How much less likely, as a logarithm, a round time may be than the likeliest.
const LEEWAY = 3;

function logLikelihood(failed: number, rows: number): number {
  const term = (count: number): number => count && count * Math.log(count / rows);
  return term(failed) + term(rows - failed);
}

/** The time from which on rows fail more often, as round as the rows allow. `moments` are oldest first. */
export function onsetOf(moments: Moment[], zone: string): number | undefined {
  const failures = moments.filter(({ fails }) => fails).length;
  const fitFrom = (start: number, failedBefore: number): number =>
    logLikelihood(failedBefore, start) + logLikelihood(failures - failedBefore, moments.length - start);

  const cuts: { time: number; start: number; failedBefore: number; fit: number }[] = [];
  let failedBefore = 0;
  for (const [start, { time, fails }] of moments.entries()) {
    const isRise = failedBefore * moments.length < failures * start;
    if (isRise && time !== moments[start - 1]?.time)
      cuts.push({ time, start, failedBefore, fit: fitFrom(start, failedBefore) });
    failedBefore += Number(fails);
  }
  const best = cuts.reduce((one, other) => (one && one.fit >= other.fit ? one : other), cuts[0]);
  if (!best) return undefined;

  // A burst that has ended is not "since".
  const latest = moments.slice(moments.length - Math.ceil((moments.length - best.start) / 4));
  if (latest.filter(({ fails }) => fails).length < (failures - best.failedBefore) / 12) return undefined;

  const rounded = (['day', 'hour', 'minute', 'second'] as const).map(
    (unit) => +DateTime.fromMillis(best.time, { zone }).startOf(unit),
  );
  const isLikely = (since: number): boolean => {
    const start = moments.findIndex(({ time }) => time >= since);
    return cuts.some((cut) => cut.start === start && cut.fit >= best.fit - LEEWAY);
  };
  return rounded.find(isLikely) ?? best.time;
}
