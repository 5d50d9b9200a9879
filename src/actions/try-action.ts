import { randomUUID } from 'node:crypto';
import type { ActionDefinition, ActionContext } from './action.js';
import { noticeOf } from './notice.js';

/** Sends a message for real. Any other action is only verified, since a test must not start a job or write rows. */
export async function tryAction(
  { name, type, options, baseDir }: ActionDefinition,
  context: ActionContext & { signal: AbortSignal },
  link: string,
  now: Date,
): Promise<string> {
  await type.verify?.(options, { ...context, baseDir });
  if (!type.isMessage) return `${name} is ready. Nothing was started or written.`;
  const item = {
    heading: name,
    label: 'test',
    tone: 'pass' as const,
    message: 'This is a test. Alerts will come the same way.',
    lines: [],
    link,
  };
  const delivery = {
    ...context,
    baseDir,
    id: randomUUID(),
    recipients: type.recipients?.(options),
    enqueue: async () => undefined,
  };
  const notice = noticeOf({ title: `Test of ${name}`, items: [item], more: 0, link }, now);
  const receipt = await type.deliver(notice, options, delivery);
  if (receipt?.refused?.[0]) throw receipt.refused[0].error;
  return `${name} has sent a test message.`;
}
