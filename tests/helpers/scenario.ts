import { daemonOn } from './daemon.js';
import { MailServer } from './mail-server.js';
import { FILES, named, Project } from './project.js';
import { startReceiver } from './receiver.js';

export const GOOD = 'id,n\n1,5\n2,6\n';
export const BAD = 'id,n\n1,5\n2,-6\n';
export const POSITIVE = { positive: { kind: 'range', field: 'n', min: 0 } };

/** A daemon with one task, `a`, on a.csv, and a mail server and webhook receiver. `more` changes the config. */
export async function scenario(more: (servers) => object = () => ({}), options = {}) {
  const [mail, hook] = [await MailServer.start(), await startReceiver()];
  const configWith = ({ task = {}, tasks = {}, actions = {}, ...root }) => ({
    smtp: mail.smtp,
    sources: FILES,
    ...root,
    actions: { mail: { type: 'email', to: 'team@example.com' }, ...actions },
    tasks: {
      a: {
        source: 'data',
        table: 'a.csv',
        events: ['mail', ...Object.keys(actions).filter((name) => name !== 'mail')],
        ...task,
        rules: named(task.rules ?? POSITIVE),
      },
      ...tasks,
    },
  });
  const project = new Project({ 'a.csv': GOOD, 'assay.yaml': configWith(more({ mail, hook })) });
  const daemon = await daemonOn(project, options);
  return {
    mail,
    hook,
    project,
    daemon,
    configWith,
    runOn: (data) => (project.write({ 'a.csv': data }), daemon.run('a')),
    /** The subjects so far, each as what has happened to which rules, if it says that. */
    told: () => mail.subjects.map(inShort),
  };
}

export const inShort = (subject) =>
  /\(([^()]* (?:failed|warned|open|rows|checked|resolved))\)$/.exec(subject)?.[1] ??
  subject.replace(/^\[Assay\] \S+: /, '');
