import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { delimiter, resolve as resolvePath } from 'node:path';
import { Duration, Flag, Text } from '../options/decorators.js';
import { codeOf, messageOf } from '../support/errors.js';
import { redact } from '../support/secrets.js';
import { SECOND } from '../support/time.js';
import { Failure, NotStarted, type ActionType } from './action.js';
import { Overdue } from './deadline.js';

class CommandOptions {
  @Text('The program and its arguments. No shell is involved.', { required: true, list: true }) run!: string[];
  @Duration('How long it may take.') timeout = '10m';
  @Flag('Whether it is safe to start twice. If so, it is tried again after a failure or a crash.') idempotent = false;
}

const OUTPUT_KEPT = 8000;
const OWN_SECRETS = ['ASSAY_ADMIN_PASSWORD', 'ASSAY_API_TOKEN', 'ASSAY_DATABASE_URL'];
const START_MENDS: Record<string, string> = {
  ENOENT: 'there is no such program. Paths are relative to the config, and each argument is its own item of "run".',
  EACCES: 'it is not executable. Try chmod +x.',
};

const notStarted = (program: string, error: unknown): NotStarted =>
  new NotStarted(`Cannot start ${program}: ${START_MENDS[codeOf(error)] ?? messageOf(error)}`);

const lastOf = (output: string): string =>
  output.length > OUTPUT_KEPT ? `[The start of the output is cut]\n${output.slice(-OUTPUT_KEPT)}` : output;

export const command: ActionType<CommandOptions> = {
  name: 'command',
  summary: 'Starts a program, with the events as JSON on its standard input.',
  Options: CommandOptions,
  defaultWhen: ['failed'],
  timeout: ({ timeout }) => timeout,
  atMostOnce: ({ idempotent }) => !idempotent,
  async verify({ run: [program = ''] }, { baseDir }) {
    const folders = /[/\\]/.test(program) ? [''] : (process.env.PATH ?? '').split(delimiter);
    const found = folders
      .flatMap((folder) => [program, `${program}.exe`].map((name) => resolvePath(baseDir, folder, name)))
      .find((path) => existsSync(path));
    if (!found) throw notStarted(program, { code: 'ENOENT' });
    await access(found, constants.X_OK).catch((error: unknown) => Promise.reject(notStarted(program, error)));
  },
  deliver(notice, { run: [program = '', ...args], timeout }, { id, baseDir, signal }) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SECRETS.includes(name)));
    // In a process group of its own, so that the time limit also ends whatever it has started.
    const child = spawn(program, args, { cwd: baseDir, env, detached: process.platform !== 'win32' });
    let output = '';
    let stoppedFor: string | undefined;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => (output = lastOf(output + text)));
    }
    // A program need not read its input.
    child.stdin.on('error', () => undefined).end(`${JSON.stringify({ id, ...notice })}\n`);

    const onAbort = (): void => {
      stoppedFor =
        signal.reason instanceof Overdue ? `after ${timeout}, its time limit` : 'when Assay had to let go of it';
      kill(child);
    };
    signal.addEventListener('abort', onAbort);
    // Something that it left running in the background may keep the pipes open.
    child.on('exit', () =>
      setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), SECOND).unref(),
    );

    return new Promise<{ output: string }>((resolve, reject) => {
      child.on('error', (error) => reject(notStarted(program, error)));
      child.on('close', (status, killedBy) => {
        const kept = redact(output).replaceAll('\0', '').toWellFormed();
        if (status === 0) return resolve({ output: `Exit status 0\n${kept}`.trim() });
        const ending = stoppedFor ? `was stopped ${stoppedFor}` : `ended with ${killedBy ?? `exit status ${status}`}`;
        reject(new Failure(`${program} ${ending}.`, kept));
      });
    }).finally(() => signal.removeEventListener('abort', onAbort));
  },
};

function kill(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
