import { attributeOf, CONTROLS, controlsOf, escaped, filled, FORMS, isHidden, withAttribute } from './markup.js';
import type { Refusal } from './refusal.js';
import { pathOf, valuesIn } from './sent-form.js';

const CONFLICT = 409;

/** The page, with what was typed and the error in the form that was sent. Undefined if it has no such form any more. */
export function withRefusal(html: string, refusal: Refusal): string | undefined {
  const [found] = [...html.matchAll(FORMS)]
    .filter(([form]) => leadsTo(form, refusal))
    .sort(([a], [b]) => likeness(b, refusal) - likeness(a, refusal));
  if (!found) return undefined;
  const [before, after] = [html.slice(0, found.index), html.slice(found.index + found[0].length)];
  return unfolded(before + withFault(refilled(found[0], refusal), refusal) + after);
}

function leadsTo(form: string, { method, form: { action } }: Refusal): boolean {
  const targets = [...form.matchAll(/\s(?:form)?action="([^"?#]*)/g)].map(([, target]) => target);
  return (attributeOf(form, 'method') ?? 'get').toUpperCase() === method && targets.includes(escaped(pathOf(action)));
}

/** Tells apart the forms that share an action, such as one in each row. */
function likeness(form: string, refusal: Refusal): number {
  return controlsOf(form).filter((control) => {
    const sent = sentFor(control, refusal).map(escaped);
    return isHidden(control) ? sent.includes(attributeOf(control, 'value') ?? '') : sent.length;
  }).length;
}

function sentFor(control: string, { form }: Refusal): string[] {
  const name = attributeOf(control, 'name');
  const [own] = form.fields.find(([sent]) => escaped(sent) === name) ?? [];
  return own === undefined ? [] : valuesIn(form, own);
}

/** Hidden fields say what the person has seen. Only a conflict, which tells them of the change, moves those on. */
function refilled(form: string, refusal: Refusal): string {
  return form.replace(CONTROLS, (control) => {
    const sent = sentFor(control, refusal);
    const isLeft = isHidden(control) && (refusal.status === CONFLICT || sent.length > 1);
    return isLeft ? control : filled(control, sent);
  });
}

/** Beside its control, or else at the head of the form. The focus takes the browser there. */
function withFault(form: string, { field, message }: Refusal): string {
  const fault = (more: string): string => `<span id="fault" role="alert" ${more}>${escaped(message)}</span>`;
  const control = controlsOf(form).find(
    (one) => field && attributeOf(one, 'name') === field && !/type="(hidden|checkbox|radio)"/.test(one),
  );
  if (!control)
    return form.replace(/>/, () => `>${fault('class="form-fault banner is-fail" tabindex="-1" autofocus')}`);
  const marked = control.replace(/^<\w+/, '$& aria-invalid="true" aria-describedby="fault"');
  return form.replace(control, () => withAttribute(marked, 'autofocus', true) + fault('class="field-fault"'));
}

/** Opens the `details` around the error. */
function unfolded(html: string): string {
  const around: number[] = [];
  for (const { 0: tag, index } of html.slice(0, html.indexOf('<span id="fault"')).matchAll(/<\/?details\b/g))
    if (tag === '<details') around.push(index);
    else around.pop();
  return html.replace(/<details\b[^>]*>/g, (tag, index: number) =>
    around.includes(index) ? withAttribute(tag, 'open', true) : tag,
  );
}
