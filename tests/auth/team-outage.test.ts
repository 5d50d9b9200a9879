import { createServer } from 'node:http';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { tokenClient } from '../helpers/teams.js';
import { listening } from '../storage/helpers.js';

const OBJECTS = { 'free.csv': 'v\nopen\n', 'other.csv': 'v\nharmless\n', 'pay.csv': 'v\nsecret\n' };
const TRIES_OF_ONE_CALL = 3;

/** As much of a bucket as a run needs. It breaks off the next `breaks` listings of the team's file. */
async function startBucket() {
  const bucket = { breaks: 0, endpoint: '' };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, bucket.endpoint);
    const prefix = searchParams.get('prefix');
    if (prefix === null) return response.end(OBJECTS[pathname.split('/').at(-1)]);
    if (prefix === 'pay.csv' && bucket.breaks-- > 0) return request.socket.destroy();
    const listed = Object.entries(OBJECTS)
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, text]) => `<Contents><Key>${key}</Key><Size>${text.length}</Size></Contents>`);
    response.end(`<ListBucketResult>${listed.join('')}</ListBucketResult>`);
  });
  bucket.endpoint = `http://127.0.0.1:${await listening(server)}`;
  return bucket;
}

test("SQL does not read a team's file because its server was away when the fence asked for it", async () => {
  const bucket = await startBucket();
  const reading = (file) => ({ kind: 'sql', query: `select v from "${file}"` });
  const project = new Project({
    'assay.yaml': {
      sources: {
        lake: { type: 'files', path: 's3://lake', endpoint: bucket.endpoint, accessKey: 'key', secretKey: 'test-key' },
      },
      owners: { hr: { groups: ['hr'], private: true } },
      rules: { of_pay: reading('pay.csv'), of_other: reading('other.csv') },
      tasks: { pay: { source: 'lake', table: 'pay.csv', owner: 'hr' } },
    },
  });
  const sales = await tokenClient(await daemonOn(project), 'sales', 'steward', ['sales']);
  const tried = (rule) =>
    sales.answer('POST', '/api/definitions/tasks/draft/try', {
      body: { source: 'lake', table: 'free.csv', rules: [rule] },
    });
  expect(await tried('of_other')).toContain('"status":"fail"');

  bucket.breaks = TRIES_OF_ONE_CALL;
  expect(await tried('of_pay')).toMatch(/Cannot reach source/);
  expect(await tried('of_pay')).toMatch(/kept to another team/);
});
