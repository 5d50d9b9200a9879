import { asLabel } from '../../../support/wording.js';
import { Page } from '../reply.js';
import { pageOf, type SentForm } from './sent-form.js';

// Those that pages fill in for themselves.
const NOT_TYPED = /^(_.*|back|basedOn|confirmed|ids?|identity|intent|seen|start|warned|was)$/;

/** What a person would not want to type again. */
export function typedIn({ fields }: SentForm): { label: string; value: string }[] {
  return fields
    .filter(([name, value]) => value.trim() && !NOT_TYPED.test(name))
    .map(([name, value]) => ({ label: asLabel(name.split('.').findLast((part) => /\D/.test(part)) ?? ''), value }));
}

/** Holds a form that could not be taken just now, until the person sends it on. */
export function unsentPage(form: SentForm, title: string, message: string): Page {
  return new Page(new URL('unsent.hbs', import.meta.url), title, {
    message,
    form,
    typed: typedIn(form),
    back: pageOf(form),
  });
}
