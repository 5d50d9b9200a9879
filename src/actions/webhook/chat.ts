import { shortened } from '../../support/wording.js';
import type { Summary, SummaryItem } from '../notice.js';
import { largestFitting, withFirstItems } from './fit.js';

// Slack takes 50 blocks.
const MOST_ITEMS = 20;
// Teams takes 28 kB with its own wrapping, and is reported to count them in UTF-16.
const MOST_BYTES = 26_000;

const fits = (json: string): boolean => Math.max(Buffer.byteLength(json), 2 * json.length) <= MOST_BYTES;

/** As many items as fit, and a count of the rest. */
export function chatBody(format: 'slack' | 'teams', summary: Summary): string {
  const bodyOf = format === 'slack' ? slackBody : teamsBody;
  const withItems = (count: number): object => bodyOf(withFirstItems(summary, count));
  return largestFitting(Math.min(summary.items.length, MOST_ITEMS), withItems, fits);
}

/** A Teams connector answers 200 even when it has dropped the card, and says so in the body. */
export function teamsFailure(body: string): number | undefined {
  const status = /HTTP error (\d{3})/i.exec(body)?.[1];
  return status ? Number(status) : /delivery failed/i.test(body) ? 502 : undefined;
}

function textsOf({
  heading,
  label,
  message,
  causes = [],
  lines,
  runbook,
}: SummaryItem): [heading: string, body: string] {
  return [
    shortened(`${heading}: ${label}`, 200),
    shortened([message, ...causes, ...lines, ...(runbook ? [`Runbook: ${runbook}`] : [])].join('\n'), 700),
  ];
}

const restOf = ({ more }: Summary): string[] => (more ? [`And ${more} more.`] : []);

/** Plain-text blocks, so that a name such as `<!channel>` stays text. */
function slackBody(summary: Summary): object {
  const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    text: escaped(summary.title),
    mrkdwn: false,
    blocks: [
      { type: 'header', text: plain(escaped(shortened(summary.title, 100)).slice(0, 150)) },
      ...[...summary.items.map((item) => textsOf(item).join('\n')), ...restOf(summary)].map((text) => ({
        type: 'section',
        text: plain(escaped(text).slice(0, 3000)),
      })),
      { type: 'section', text: { type: 'mrkdwn', text: `<${escaped(summary.link)}|Open in Assay>`, verbatim: true } },
    ],
  };
}

/** An Adaptive Card. Unlike a TextBlock, a TextRun is not read as Markdown. */
function teamsBody(summary: Summary): object {
  const plain = (text: string, style: object = {}): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text, ...style }],
  });
  const body = [
    plain(summary.title, { weight: 'Bolder', size: 'Medium' }),
    ...summary.items.map(textsOf).flatMap(([heading, text]) => [plain(heading, { weight: 'Bolder' }), plain(text)]),
    ...restOf(summary).map((text) => plain(text)),
  ];
  const content = {
    type: 'AdaptiveCard',
    version: '1.4',
    body,
    actions: [{ type: 'Action.OpenUrl', title: 'Open in Assay', url: summary.link }],
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}
