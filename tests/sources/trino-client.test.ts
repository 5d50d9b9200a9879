import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { cleanUp } from '../helpers/cleanup.js';
import { named, Project, verdicts } from '../helpers/project.js';

const RULES = { a: { kind: 'required', field: 'n' }, b: { kind: 'range', field: 'n', min: 0 } };

/** Speaks Trino's protocol, for faults that a healthy cluster does not have. `poll` answers for the scan. */
async function runWith(poll, source = {}) {
  const seen = { scans: 0, polls: [] as number[] };
  const server = createServer(async (request, response) => {
    const sql = await text(request);
    const answer = (body) => response.end(JSON.stringify({ id: 'query_1', ...body }));
    if (request.method === 'GET') return poll({ answer, response, turn: seen.polls.push(performance.now()) });
    if (!sql.includes('count(')) return answer({ columns: [{ name: 'n', type: 'bigint' }] });
    seen.scans++;
    answer({ nextUri: 'http://127.0.0.1/v1/statement/query_1/1' });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  cleanUp(() => (server.close(), server.closeAllConnections()));
  const url = `trino://tester@127.0.0.1:${server.address().port}/a/b?sslmode=disable`;
  const tasks = { t: { source: 'lake', query: 'select 1 as n', rules: named(RULES) } };
  const run = await new Project({
    'assay.yaml': { sources: { lake: { type: 'trino', url, ...source } }, tasks },
  }).evaluate();
  return { ...seen, run };
}

const counts = ({ answer }) => answer({ data: [[3, 0, 3, 0]] });
const PASSED = { a: 'pass 0/3', b: 'pass 0/3' };

test.each([
  ['CLUSTER_OUT_OF_MEMORY', 'INSUFFICIENT_RESOURCES', 'connection'],
  ['HIVE_METASTORE_ERROR', 'EXTERNAL', 'connection'],
  ['ICEBERG_CANNOT_OPEN_SPLIT', 'EXTERNAL', 'connection'],
  ['HIVE_FILE_NOT_FOUND', 'EXTERNAL', 'connection'],
  ['REMOTE_TASK_ERROR', 'INTERNAL_ERROR', 'connection'],
  ['ADMINISTRATIVELY_KILLED', 'USER_ERROR', undefined],
])('%s is named as the cause, and the scan is not sent again in parts', async (errorName, errorType, retryReason) => {
  const message = errorType === 'EXTERNAL' ? "Cannot read 'ann@example.com'" : 'It ended';
  const { run, scans } = await runWith(({ answer }) => answer({ error: { errorName, errorType, message } }));
  expect({ scans, retryReason: run.retryReason }).toEqual({ scans: 1, retryReason });
  expect(verdicts(run).a).toMatch(new RegExp(`^error .*${errorName}`));
  expect(verdicts(run).a).not.toContain('ann@');
});

test("the cluster's own time limit is not taken for Assay's", async () => {
  const error = {
    errorName: 'EXCEEDED_TIME_LIMIT',
    errorType: 'INSUFFICIENT_RESOURCES',
    message: 'Query exceeded 1.00ms',
  };
  expect(verdicts((await runWith(({ answer }) => answer({ error }))).run).a).toMatch(
    /not by Assay: Query exceeded 1.00ms/,
  );
});

test('a busy cluster is left alone for as long as it asks', async () => {
  const { run, polls } = await runWith((poll) =>
    poll.turn === 1 ? poll.response.writeHead(429, { 'retry-after': '1' }).end() : counts(poll),
  );
  expect(verdicts(run)).toEqual(PASSED);
  expect(polls[1] - polls[0]).toBeGreaterThan(990);
});

test('one that asks for longer than the time limit is not waited for', async () => {
  const { run, polls } = await runWith(({ response }) => response.writeHead(503, { 'retry-after': '3600' }).end());
  expect([verdicts(run).a, polls.length]).toEqual([expect.stringContaining('asks to be left for 60 minutes'), 1]);
});

test.each([
  ['before its answer', (response) => response.destroy()],
  ['in mid-answer', (response) => response.write('{"data": [[', () => response.destroy())],
])('a poll that is dropped %s is repeated', async (_, drop) => {
  const { run, scans } = await runWith((poll) => (poll.turn === 1 ? drop(poll.response) : counts(poll)));
  expect([verdicts(run), scans]).toEqual([PASSED, 1]);
});
