import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { DateTime } from 'luxon';
import { Text } from '../../options/decorators.js';
import { cached } from '../../support/collections.js';
import { messageOf } from '../../support/errors.js';
import type { ActionContext } from '../action.js';
import type { Notice } from '../notice.js';
import { summarize } from '../summary.js';

const COLOURS = { error: '#7a3fb8', fail: '#bf2a2a', warn: '#8a5a00', pass: '#17713c', skip: '#596474' };

/** By their text, so that an edited file takes effect at once. */
const compiled = new Map<string, (data: object) => string>();

export class TemplateOptions {
  @Text('A Handlebars file for the HTML part.') html?: string;
  @Text('A Handlebars file for the text part.') text?: string;
  @Text('The subject, as Handlebars text.') subject?: string;
}

interface Mail {
  subject: string;
  html: string;
  text?: string;
}

/** A user's template that breaks must not cost the alert, so the built-in one steps in and says why. */
export async function renderMail(notice: Notice, template: TemplateOptions, context: ActionContext): Promise<Mail> {
  try {
    return await render(notice, template, context);
  } catch (error) {
    const mail = await render(notice, {}, context);
    return {
      ...mail,
      subject: `${mail.subject} (template failed)`,
      text: `${mail.text}\nThe action's template failed: ${messageOf(error)}\n`,
    };
  }
}

async function render(
  notice: Notice,
  { html, text, subject = '[Assay] {{title}}' }: TemplateOptions,
  { baseDir, timezone }: ActionContext,
): Promise<Mail> {
  const { default: Handlebars } = await import('handlebars');
  const time = DateTime.fromISO(notice.ranAt, { zone: timezone, locale: 'en-GB' }).toFormat('d LLL yyyy, HH:mm ZZZZ');
  const data = { ...notice, ...summarize(notice), time, colours: COLOURS };
  const filled = (template: string, noEscape: boolean): string =>
    cached(compiled, `${noEscape} ${template}`, () => Handlebars.compile(template, { noEscape }))(data);
  const fill = async (file: string | undefined, builtIn: string, noEscape: boolean): Promise<string> =>
    filled(await readFile(file ? resolve(baseDir, file) : new URL(builtIn, import.meta.url), 'utf8'), noEscape);
  return {
    subject: filled(subject, true).replace(/\s+/g, ' '),
    html: await fill(html, 'email.html.hbs', false),
    text: await fill(text, 'email.text.hbs', true),
  };
}
