import { buildDocument } from '../../definitions/bind/build-config.js';
import { listTables } from '../../definitions/bind/tables.js';
import { toYaml, withoutVariables } from '../../definitions/export/to-yaml.js';
import type { Section } from '../../definitions/options.js';
import { withoutUndefined } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { isPersonalName } from '../profile/meaning.js';
import { chooseTables, requireMatches } from './choose-tables.js';
import { sharedRules } from './rule-entries.js';
import { SCHEDULE, taskFileOf, taskFileText } from './task-file.js';
import { bareTasks, propose, type Proposals, type Watching } from './watch-tables.js';

export interface Starter {
  name: string;
  source: Section;
  /** The source as the config shows it. */
  written: Section;
  /** One file that was named outright. */
  table?: string;
  patterns: string[];
  timezone: string;
  /** `smtp` as the config shows it. */
  mail?: { to: string[]; from: string; smtp: string };
  /** Where the tasks go, if there are several: a folder beside the config. */
  folder: string;
}

interface StarterFiles extends Proposals {
  main: string;
  /** By their paths from the config's folder. */
  others: Map<string, string>;
}

const ALERTS = `
# To be told when a rule fails, fill this in, and add "events: [mail]" to the defaults.
# smtp: { url: 'smtp://localhost:25', from: assay@example.com }
# actions:
#   mail: { type: email, to: [you@example.com] }
`;

/** A config for a source, with a file for each table. */
export async function starterFiles(starter: Starter, baseDir: string, watching: Watching): Promise<StarterFiles> {
  const { name, table, patterns, timezone, mail, folder } = starter;
  const config = buildDocument({ timezone, sources: { [name]: starter.source } }, baseDir);
  const hasSchemas = !starter.source.path;
  watching.onProgress('listing the tables');
  const listed = table ? [] : await listTables(name, config, watching.signal);
  requireMatches(patterns, listed, hasSchemas);
  const tables = table ? [table] : chooseTables(patterns, listed, hasSchemas);
  const { proposals, leftOut } = await propose(bareTasks(name, tables, config), config, watching);
  if (leftOut.size && !proposals.length) throw new UserError([...leftOut.values()][0]);

  const shared = sharedRules(proposals);
  const everywhere = proposals.flatMap(({ personal }) => personal.filter(isPersonalName)).sort();
  const root = {
    defaults: withoutUndefined({ source: name, schedule: SCHEDULE, events: mail && ['mail'] }),
    fields: Object.fromEntries(everywhere.map((column) => [column, { sensitive: true }])),
    rules: Object.fromEntries(shared.map((one) => [one.name, one.rule])),
  };
  const files = proposals.map((proposal) => taskFileOf(proposal, root));
  const [only] = files.length === 1 ? files : [];
  const filled = (section: Section): Section | undefined =>
    Object.keys(section).length ? withoutVariables(section) : undefined;
  const main = {
    timezone,
    include: only ? undefined : [`${folder}/*.yaml`],
    sources: { [name]: starter.written },
    ...(mail && { smtp: { url: mail.smtp, from: mail.from }, actions: { mail: { type: 'email', to: mail.to } } }),
    defaults: root.defaults,
    fields: filled({ ...root.fields, ...only?.fields }),
    rules: filled(root.rules),
    tasks: only && { [only.name]: withoutVariables(only.task) },
  };
  const comments = [
    {
      path: ['fields'],
      text: 'These look personal, so their values are masked wherever they would be stored, shown or sent.',
    },
    ...shared.map((one) => ({ path: ['rules', one.name], text: one.reason })),
    ...(only?.comments ?? []),
  ];
  const others = new Map(only ? [] : files.map((file) => [`${folder}/${file.name}.yaml`, taskFileText(file)]));
  return { main: toYaml(withoutUndefined(main), comments) + (mail ? '' : ALERTS), others, proposals, leftOut };
}
