import { fieldsBehind } from '../../fields/bindings.js';
import type { Binding, FieldSpec } from '../../fields/bound-table.js';
import { looseName } from '../../fields/columns.js';
import { wordsIn } from '../../sql/placeholders.js';
import { distinct, isRecord } from '../../support/collections.js';
import type { Section } from '../options.js';

/** The columns that sensitive fields are read from, under any of the given bindings. */
export function sensitiveColumns(fields: Record<string, FieldSpec>, binds: Record<string, Binding>[]): string[] {
  const names = new Set(Object.keys(fields).filter((name) => fields[name]?.sensitive));
  // The loop also visits what it adds, since a binding's SQL may name further fields.
  for (const name of names) {
    for (const binding of binds.flatMap((bind) => (Object.hasOwn(bind, name) ? (bind[name] ?? []) : []))) {
      for (const found of [binding.column ?? name, ...wordsIn(binding.sql ?? ''), ...fieldsBehind(binding)])
        names.add(found);
    }
  }
  return distinct([...names].map(looseName));
}

/** The fields that say `sensitive: true`, or `sensitive: false`, in so many words. */
export function fieldsSaying(sensitive: boolean, fields: Section): string[] {
  return Object.entries(fields).flatMap(([name, body]) =>
    isRecord(body) && String(body.sensitive) === String(sensitive) ? name : [],
  );
}
