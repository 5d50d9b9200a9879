import type { Spec } from '../../../definitions/measure.js';
import type { Binding } from '../../../fields/bound-table.js';
import { RULE_KINDS } from '../../../rules/index.js';
import { testFor, type Declaration } from './declarations.js';

type Bindings = Record<string, Binding>;

/** Tells whether one version of a check took a field from a declared column, of its own table or of another. */
export function testOfVersion(
  declarations: Declaration[],
  { rule, on, bind }: Spec,
  ofTask: Bindings,
): (field: string) => boolean {
  const isOwn = testFor(declarations, on ?? {}, { ...ofTask, ...(bind as Bindings) });
  const kind = RULE_KINDS.find(({ name }) => name === rule?.kind);
  return (name) =>
    isOwn(name) ||
    !!kind
      ?.borrows?.(Object.assign(new kind.Options(), rule), name)
      .some(({ table, field }) =>
        testFor(declarations, { ...table, source: table.source ?? on?.source }, table.bind ?? {})(field),
      );
}
