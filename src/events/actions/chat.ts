import { shortened } from '../../support/wording.js';
import type { Summary } from '../notice.js';

// Slack takes 50 blocks, and Teams 28 kB.
const MOST_ITEMS = 20;

function fitted({ items, more }: Summary): { texts: { heading: string; body: string }[]; rest: string[] } {
  const left = more + Math.max(0, items.length - MOST_ITEMS);
  return {
    texts: items.slice(0, MOST_ITEMS).map(({ heading, label, message, lines }) => ({
      heading: shortened(`${heading}: ${label}`, 200),
      body: shortened([message, ...lines].join('\n'), 700),
    })),
    rest: left ? [`And ${left} more.`] : [],
  };
}

/** Plain-text blocks, so that a name such as `<!channel>` stays text. */
export function slackBody(summary: Summary): object {
  const { texts, rest } = fitted(summary);
  const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    text: escaped(summary.title),
    mrkdwn: false,
    blocks: [
      { type: 'header', text: plain(escaped(shortened(summary.title, 100)).slice(0, 150)) },
      ...[...texts.map(({ heading, body }) => `${heading}\n${body}`), ...rest].map((text) => ({
        type: 'section',
        text: plain(escaped(text).slice(0, 3000)),
      })),
      { type: 'section', text: { type: 'mrkdwn', text: `<${escaped(summary.link)}|Open in Assay>`, verbatim: true } },
    ],
  };
}

/** An Adaptive Card. Unlike a TextBlock, a TextRun is not read as Markdown. */
export function teamsBody(summary: Summary): object {
  const { texts, rest } = fitted(summary);
  const plain = (text: string, style: object = {}): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text, ...style }],
  });
  const body = [
    plain(summary.title, { weight: 'Bolder', size: 'Medium' }),
    ...texts.flatMap(({ heading, body: text }) => [plain(heading, { weight: 'Bolder' }), plain(text)]),
    ...rest.map((text) => plain(text)),
  ];
  const content = {
    type: 'AdaptiveCard',
    version: '1.4',
    body,
    actions: [{ type: 'Action.OpenUrl', title: 'Open in Assay', url: summary.link }],
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}
