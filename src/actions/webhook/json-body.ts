import { worstFirst } from '../../support/status.js';
import type { Notice, Outcome } from '../notice.js';
import { largestFitting, withFirstItems } from './fit.js';

/** The worst `count` of them, in their own order. */
function worstOf<T extends Outcome>(outcomes: T[], count: number): T[] {
  const kept = new Set(outcomes.toSorted(worstFirst).slice(0, Math.max(0, count)));
  return outcomes.filter((outcome) => kept.has(outcome));
}

/** Results are cut before events, and the mildest first. What is cut is counted. */
export function jsonBody(id: string, notice: Notice, maxBytes: number): string {
  const { events, results, summary } = notice;
  const fits = (json: string): boolean => Buffer.byteLength(json) <= maxBytes;
  if (summary) {
    const withItems = (count: number): object => ({ id, ...notice, summary: withFirstItems(summary, count) });
    return largestFitting(summary.items.length, withItems, fits);
  }
  const total = events.length + results.length;
  const withOutcomes = (count: number): object => {
    const kept = { events: worstOf(events, count), results: worstOf(results, count - events.length) };
    const omitted = { events: events.length - kept.events.length, results: results.length - kept.results.length };
    return { id, ...notice, ...kept, ...(count < total && { omitted }) };
  };
  return largestFitting(total, withOutcomes, fits);
}
