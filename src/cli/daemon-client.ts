import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Paged } from '../dashboard/shell/dto.js';
import type { TaskSummary } from '../dashboard/tasks/dto.js';
import type { DaemonAddress } from '../store/lock.js';
import { messageOf, UserError } from '../support/errors.js';

/** Calls the daemon that holds the store. Unlike `fetch`, this waits for as long as a run takes. */
export async function callDaemon(
  { url, token }: DaemonAddress,
  method: string,
  path: string,
  body?: object,
): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url + path, { method, headers }, resolve)
      .on('error', (error) => reject(new UserError(`The daemon at ${url} did not answer: ${messageOf(error)}.`)))
      .end(body && JSON.stringify(body));
  });
  if ((response.statusCode ?? 500) >= 400) throw new UserError(((await json(response)) as { error: string }).error);
  return response;
}

export async function askDaemon<T>(address: DaemonAddress, path: string, body: object = {}): Promise<T> {
  return (await json(await callDaemon(address, 'POST', path, body))) as T;
}

export async function readDaemon<T>(address: DaemonAddress, path: string): Promise<T> {
  return (await json(await callDaemon(address, 'GET', path))) as T;
}

/** The daemon also knows the tasks that were made in the dashboard. */
export async function tasksOfDaemon(address: DaemonAddress): Promise<TaskSummary[]> {
  const tasks: TaskSummary[] = [];
  for (let page = 1; ; page++) {
    const { items, next } = await readDaemon<Paged<TaskSummary>>(address, `/api/tasks?limit=500&page=${page}`);
    tasks.push(...items);
    if (!next) return tasks;
  }
}
