import { dataRowOptions, type ActionContext, type ActionDefinition } from '../actions/action.js';
import type { Task } from '../definitions/config.js';
import { previewPlan } from '../engine/explain.js';
import { checkedColumns } from '../outputs/data-rows.js';
import { NotArrived } from '../sources/faults.js';
import { withSources, type OpenSources } from '../sources/open-sources.js';
import { describeScan } from '../sources/scan.js';
import { attempt, messageOf, unwrap } from '../support/errors.js';
import type { Exactness } from '../sources/source.js';
import { listed, plural } from '../support/wording.js';
import { stopSignal } from './common.js';
import { withProgress } from './progress.js';
import { badge, printable } from './report.js';
import { withStoreView, type ReadingOptions } from './store-view.js';

interface Finding {
  status: 'pass' | 'warn' | 'error' | 'skip';
  text: string;
}

const WORDS = { pass: 'ok', warn: 'note', error: 'error', skip: 'skip' };

export async function run(_: string[], options: ReadingOptions): Promise<number> {
  const { config, setAside } = await withStoreView(options, [], async (loaded) => loaded);
  const signal = stopSignal();
  const findings: (Finding & { subject: string })[] = [];
  for (const text of setAside) findings.push({ status: 'error', subject: 'dashboard', text });
  await withProgress(async (show) => {
    const examine = async (
      subject: string,
      look: (sources: OpenSources) => Promise<Finding[]>,
      timeout?: string,
    ): Promise<void> => {
      show(subject);
      const found = await withSources(config.sources, { signal, timeout }, look).catch((error: unknown) => [
        { status: 'error' as const, text: messageOf(error) },
      ]);
      signal.throwIfAborted();
      findings.push(...found.map((finding) => ({ subject, ...finding })));
    };
    for (const name of config.sources.keys())
      await examine(`source ${name}`, (sources) => examineSource(name, sources));
    const broken = new Set(findings.filter(({ status }) => status === 'error').map(({ subject }) => subject));
    for (const task of config.tasks.values()) {
      const isBlocked = broken.has(`source ${task.options.source}`);
      await examine(
        `task ${task.name}`,
        async (sources) =>
          isBlocked ? [{ status: 'skip', text: 'its source cannot be reached' }] : examineTask(task, sources),
        task.options.timeout,
      );
    }
    for (const action of config.actions.values())
      await examine(`action ${action.name}`, () => examineAction(action, { ...config, signal }));
  });

  for (const { status, subject, text } of findings)
    console.log(`${badge(status, WORDS[status])} ${printable(`${subject}: ${text}`)}`);
  const faults = findings.filter(({ status }) => status === 'error').length;
  console.log(faults ? `\n${plural(faults, 'fault')} to mend.` : '\nThe config is valid.');
  return faults ? 2 : 0;
}

async function examineSource(name: string, sources: OpenSources): Promise<Finding[]> {
  const source = await sources.get(name);
  if (source.exactness) return findingsOf(await source.exactness());
  const rights = await source.excessRights?.();
  if (!rights) return [{ status: 'pass', text: 'reachable' }];
  return [{ status: 'warn', text: `the account ${rights}. Checks need only SELECT, and are safest with no more.` }];
}

function findingsOf({ exact, untried, faults }: Exactness): Finding[] {
  const unmade = `the server has no way that Assay knows to write ${listed(untried, 10)}, so the driver was not tried on those.`;
  return [
    { status: 'pass', text: exact.length ? `reachable, and exact for ${listed(exact, 10)}` : 'reachable' },
    ...(untried.length ? [{ status: 'warn' as const, text: unmade }] : []),
    ...faults.map((text) => ({ status: 'error' as const, text })),
  ];
}

/** Has the source parse each rule's SQL, without running it. */
async function examineTask(task: Task, sources: OpenSources): Promise<Finding[]> {
  const previewed = await attempt(() => previewPlan(task, { sources, now: new Date() }));
  const mayComeLater = task.options.waitFor ?? task.options.table?.includes('{date');
  if (!previewed.ok && previewed.error instanceof NotArrived && mayComeLater)
    return [{ status: 'warn', text: `its bindings could not be tried. ${previewed.error.message}` }];

  const planned = unwrap(previewed);
  const faults: Finding[] = [];
  for (const { check, plan } of planned.checks) {
    const parsed = plan.ok ? await attempt(() => describeScan([plan.value.query])) : plan;
    if (!parsed.ok) faults.push({ status: 'error', text: `rule ${check.name}: ${messageOf(parsed.error)}` });
  }
  for (const { action } of task.subscriptions) {
    const rows = dataRowOptions(action);
    if (rows)
      await checkedColumns(rows, planned.rows).catch((error: unknown) =>
        faults.push({ status: 'error', text: `action ${action.name}: ${messageOf(error)}` }),
      );
  }
  return faults.length
    ? faults
    : [{ status: task.checks.length ? 'pass' : 'warn', text: plural(task.checks.length, 'rule') }];
}

async function examineAction(
  { type, options, baseDir }: ActionDefinition,
  context: ActionContext & { signal: AbortSignal },
): Promise<Finding[]> {
  await type.verify?.(options, { ...context, baseDir });
  return [{ status: 'pass', text: type.name }];
}
