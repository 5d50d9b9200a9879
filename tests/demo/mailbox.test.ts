import { Mailbox } from '../../src/demo/mailbox.js';
import { Clock } from '../../src/support/time.js';
import { BAD, scenario } from '../helpers/scenario.js';

test("the demo's mailbox takes a real alert, and keeps what it said", async () => {
  const mailbox = new Mailbox(new Clock());
  const smtp = { url: await mailbox.open(), from: 'assay@example.com' };
  const { daemon, runOn } = await scenario(() => ({ smtp }));
  await runOn(BAD);
  expect(await daemon.sql('select state from deliveries')).toEqual([{ state: 'sent' }]);
  expect(mailbox.mails).toMatchObject([
    {
      to: ['team@example.com'],
      subject: '[Assay] a: 1 of 2 rows has n below 0 (positive failed)',
      html: expect.stringContaining('1 of 2 rows'),
    },
  ]);
});
