import type { Section } from '../../../definitions/options.js';
import { defaultsOf, type OptionInfo, type OptionsClass } from '../../../options/registry.js';
import { isRecord, listOf, withoutUndefined } from '../../../support/collections.js';
import type { Fields } from '../../../support/input.js';
import { isEdited, sentAs, type Control } from './control.js';
import { askedOptions, controlFor, spelledOut, type Offers } from './draw.js';

const isBlank = (value: unknown): boolean =>
  value === undefined || (typeof value === 'object' && !Object.keys(value ?? {}).length);

/** The options of `drawn` that a posted form has changed, as a config would hold them. Undefined stands for none. */
export function editsIn(shape: OptionsClass, drawn: Section, fields: Fields, prefix: string, offers: Offers): Section {
  const defaults = defaultsOf(shape);
  const edits = askedOptions(shape).flatMap((info) => {
    const value = readControl(info, drawn[info.key], defaults[info.key], fields, `${prefix}${info.key}`, offers);
    return value === drawn[info.key] ? [] : [[info.key, value] as const];
  });
  return Object.fromEntries(edits);
}

/** Whatever has not been edited is `before` itself, however that was written. */
function readControl(
  info: OptionInfo,
  before: unknown,
  usual: unknown,
  fields: Fields,
  name: string,
  offers: Offers,
): unknown {
  const control = controlFor(info, before, usual, name, offers);
  if (!isEdited(control, fields)) return before;
  const value = editedValue(info, before, control, fields, offers);
  return isBlank(value) || value === (usual ?? false) ? undefined : value;
}

function editedValue(
  info: OptionInfo,
  before: unknown,
  { as, name, children = [] }: Control,
  fields: Fields,
  offers: Offers,
): unknown {
  if (info.map) {
    const items = Object.values(isRecord(before) ? before : {});
    const entries = children.map((row, index) => {
      const item = readControl({ ...info, map: false }, items[index], undefined, fields, `${row.name}.value`, offers);
      // A name without a value stays, so that it can be pointed out.
      return [sentAs(fields, `${row.name}.key`).join(), item ?? null] as const;
    });
    return Object.fromEntries(entries.filter(([key]) => key));
  }
  if (info.shape && info.list)
    return children.flatMap(
      (row, index) =>
        readControl({ ...info, list: false }, listOf(before)[index], undefined, fields, row.name, offers) ?? [],
    );
  if (info.shape) {
    const drawn = spelledOut(info, before);
    const nested = withoutUndefined({ ...drawn, ...editsIn(info.shape, drawn, fields, `${name}.`, offers) });
    return Object.keys(nested).join() === info.shorthand && !isRecord(before) ? nested[info.shorthand] : nested;
  }
  const texts = sentAs(fields, name);
  if (as === 'flag') return texts.length > 0;
  if (info.list) {
    // A box cannot show the empty text as an item, so it cannot take it out either.
    const unseen = listOf(before).filter((item) => item === '');
    const items = texts
      .flatMap((text) => (as === 'lines' ? text.split('\n') : text))
      .filter((line) => line.trim() || (line && listOf(before).includes(line)));
    return items.length
      ? [...unseen, ...items.map((item) => listOf(before).find((old) => String(old) === item) ?? item)]
      : [];
  }
  // Space may matter in a pattern or a delimiter, so free text is left as it was typed.
  const text = info.type === 'text' || info.type === 'sql' ? texts[0] : texts[0]?.trim();
  return text ? (info.type === 'count' && /^-?\d+$/.test(text) ? Number(text) : text) : undefined;
}
