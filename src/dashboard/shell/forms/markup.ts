import Handlebars from 'handlebars';

// These read only what our own templates write: attributes are in double quotes, and users' text is escaped.

export const escaped = (text: string): string => Handlebars.escapeExpression(text);

/** As it is written, so still escaped. `element` may go on after its opening tag. */
export const attributeOf = (element: string, name: string): string | undefined =>
  new RegExp(`^<[^>]*?\\s${name}="([^"]*)"`).exec(element)?.[1];

/** Sets an attribute of the opening tag to escaped text. `true` makes it a flag, and `false` takes it away. */
export function withAttribute(element: string, name: string, value: string | boolean): string {
  const written = value === false ? '' : value === true ? ` ${name}` : ` ${name}="${value}"`;
  return element.replace(/^<[^>]*/, (tag) => {
    const others = tag.replace(/\s([\w-]+)(="[^"]*")?/g, (attribute, own) => (own === name ? '' : attribute));
    return others + written;
  });
}

export const FORMS = /<form\b.*?<\/form>/gs;
export const CONTROLS = /<input\b[^>]*>|<(select|textarea)\b.*?<\/\1>/gs;

export const controlsOf = (form: string): string[] => form.match(CONTROLS) ?? [];
export const isHidden = (control: string): boolean => attributeOf(control, 'type') === 'hidden';

/** The control as a person left it who sent these values under its name. */
export function filled(control: string, values: string[]): string {
  const sent = values.map(escaped);
  const [text = ''] = sent;
  // A browser drops the first line break of a text area.
  if (control.startsWith('<textarea')) return control.replace(/>.*/s, () => `>\n${text}</textarea>`);
  // It also sends every line break as CR LF.
  const isSent = (value: string): boolean => sent.includes(value.replace(/\r?\n/g, '\r\n'));
  if (control.startsWith('<select'))
    return control.replace(/<option\b[^>]*>([^<]*)/g, (option, label: string) =>
      withAttribute(option, 'selected', isSent(attributeOf(option, 'value') ?? label)),
    );
  const type = attributeOf(control, 'type');
  if (type === 'checkbox' || type === 'radio')
    return withAttribute(control, 'checked', isSent(attributeOf(control, 'value') ?? 'on'));
  return type === 'password' || !sent.length ? control : withAttribute(control, 'value', text);
}

/** For a page that is shown at another address than its own, where relative ones would lead astray. */
export function anchoredAt(html: string, path: string): string {
  return html
    .replaceAll(' href="?', () => ` href="${escaped(path)}?`)
    .replace(/<form\b[^>]*>/g, (tag) => withAttribute(tag, 'action', attributeOf(tag, 'action') ?? escaped(path)));
}
