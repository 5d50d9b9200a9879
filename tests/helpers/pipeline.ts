import { daemonOn } from './daemon.js';
import { MailServer } from './mail-server.js';
import { FILES, named, Project } from './project.js';
import { GOOD, POSITIVE } from './scenario.js';

export const EMPTY = 'id,n\n';
const OWNERS = {
  orders: 'shop',
  revenue: 'finance',
  refunds: 'finance',
  stock: 'shop',
  churn: 'growth',
  board: 'exec',
};
export const FOLLOWERS = Object.keys(OWNERS).slice(1);

/** `orders` and five followers, the last of them through `revenue`. Each reads a file of its name, every night. */
export async function pipeline(changes = {}, root = {}, options = {}) {
  const mail = await MailServer.start();
  const taskOf = (name) => ({
    ...{ source: 'data', table: `${name}.csv`, owner: OWNERS[name], schedule: '0 4 * * *', rules: named(POSITIVE) },
    dependsOn: { orders: [], board: 'revenue' }[name] ?? 'orders',
    ...changes[name],
  });
  const config = {
    smtp: mail.smtp,
    sources: FILES,
    owners: Object.fromEntries(Object.values(OWNERS).map((owner) => [owner, { email: `${owner}@example.com` }])),
    // Followers come first, so that only `dependsOn` can put them in order.
    tasks: Object.fromEntries(
      Object.keys(OWNERS)
        .toReversed()
        .map((name) => [name, taskOf(name)]),
    ),
    ...root,
  };
  const project = new Project({ 'assay.yaml': config });
  const load = (data, names = Object.keys(OWNERS)) =>
    project.write(Object.fromEntries(names.map((name) => [`${name}.csv`, data])));
  load(GOOD);
  const daemon = await daemonOn(project, options);
  let seen = 0;
  return {
    ...{ mail, project, daemon, config, load },
    night: () => daemon.pass('1d'),
    /** The mails since this was last called, as their owner and subject. */
    mails() {
      const fresh = mail.mails.slice(seen);
      seen = mail.mails.length;
      return fresh.map(({ to, subject }) => `${to[0].split('@')[0]} ${subject.replace('[Assay] ', '')}`).sort();
    },
    textFor: (owner) => mail.mails.findLast(({ to }) => to[0].startsWith(owner)).text,
    incidents: async (query = '') =>
      (await daemon.get(`/api/incidents?${query}`)).items.map(({ task, rule }) => `${task} ${rule}`).sort(),
  };
}
