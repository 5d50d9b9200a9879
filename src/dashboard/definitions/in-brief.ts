import { diffLines } from 'diff';
import { toYaml } from '../../definitions/export/to-yaml.js';
import type { Section } from '../../definitions/options.js';
import { isRecord } from '../../support/collections.js';

export function differenceOf({
  before,
  body,
}: {
  before: unknown;
  body: unknown;
}): { sign: string; tone: string; text: string }[] {
  const [old, now] = [before, body].map((one) => (one ? toYaml(one) : '')) as [string, string];
  return diffLines(old, now).flatMap(({ added, removed, value }) => {
    const [sign, tone] = added ? ['+', 'added'] : removed ? ['−', 'removed'] : [' ', 'same'];
    const lines = value.trimEnd().split('\n');
    return lines.map((text) => ({ text, sign, tone }));
  });
}

/** A definition in a few words. */
export function gistOf(body: unknown): string {
  if (Array.isArray(body))
    return body.map((item: unknown) => (isRecord(item) ? (item.name ?? item.use ?? item.kind) : item)).join(', ');
  const { kind, use, metric, field, fields, each, expect, type, sql, source, table, tables, sensitive } =
    body as Section;
  const what = [kind ?? use ?? type, metric, field ?? fields ?? each, expect ?? sql];
  const parts = [...what, source, table ?? tables, sensitive && 'sensitive'].filter(Boolean);
  return parts.map((part) => [part].flat().join(', ')).join(' · ');
}
