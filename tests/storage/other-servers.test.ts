import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { Denied } from '../../src/sources/faults.js';
import { withFiles } from '../helpers/files.js';
import { FILES, Project } from '../helpers/project.js';
import { selfSigned } from '../helpers/self-signed.js';
import { sftpKey } from '../helpers/storage-backends.js';
import { listening, projectFor, verdictOn } from './helpers.js';

// What Swift and OpenSSH do not do, and other servers may.

describe('a bucket', () => {
  const TEXT = 'v\n1\n2\n-3\n';

  function listingOf(keys, query) {
    const [prefix, delimiter] = [query.get('prefix'), query.get('delimiter')];
    const found = keys.filter((key) => key.startsWith(prefix)).sort();
    const contents = found.map((key) => {
      const end = delimiter ? key.indexOf('/', prefix.length) : -1;
      const encoded = encodeURIComponent(end < 0 ? key : key.slice(0, end + 1)).replaceAll('%20', '+');
      return end < 0
        ? `<Contents><Key>${encoded}</Key><Size>${TEXT.length}</Size><ETag>"1"</ETag><LastModified>2020-01-01T00:00:00Z</LastModified></Contents>`
        : `<CommonPrefixes><Prefix>${encoded}</Prefix></CommonPrefixes>`;
    });
    return `<ListBucketResult xmlns="s3">${contents.join('')}<EncodingType>url</EncodingType></ListBucketResult>`;
  }

  async function bucket({
    keys = ['a.csv'],
    get = (_, response) => response.end(TEXT),
    list = (xml, response) => response.end(xml),
    tls,
  }) {
    const requests = [];
    const answer = (request, response) => {
      requests.push(request);
      const [, query] = request.url.split('?');
      return query ? list(listingOf(keys, new URLSearchParams(query)), response) : get(request, response);
    };
    const port = await listening(tls ? createTlsServer(tls, answer) : createServer(answer));
    const endpoint = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
    return { requests, source: { type: 'files', path: 's3://b', endpoint, accessKey: 'id', secretKey: 'the-secret' } };
  }

  const refusing =
    (status, code, headers = {}, more = '<Token-0>quoted-token</Token-0>') =>
    (_, response) =>
      response.writeHead(status, headers).end(`<Error><Code>${code}</Code>${more}</Error>`);

  test('with keys that lead elsewhere has none of them offered, and nothing is written for them', async () => {
    const odd = ['../up.csv', '/tmp/root.csv', 'e/../../up.csv', 'e/./here.csv', 'e//twice.csv', 'e/back\\slash.csv'];
    const { source } = await bucket({ keys: [...odd, 'e/a b+c.csv', `e/${'long'.repeat(100)}.csv`] });
    const names = await withFiles(projectFor(source, { table: 'e' }), (opened) => opened.tableNames());
    expect(names.map((name) => name.slice(0, 10))).toEqual(['e/a b+c.cs', 'e/back\\sla', 'e/longlong']);
    expect(await verdictOn(source, 'e')).toBe('fail 4/12');
    for (const table of ['**', '.', odd[0], odd[1], odd[2]])
      expect(await verdictOn(source, table)).toMatch(/own folder/);

    const project = projectFor(source, { table: 'e' });
    const TMPDIR = project.path('deep/tmp');
    mkdirSync(TMPDIR, { recursive: true });
    expect((await project.cli(['check'], { TMPDIR })).status).toBe(1);
    expect(readdirSync(project.path('deep'), { recursive: true })).toEqual(['tmp']);
  });

  test.each([
    ['ends early', (xml) => xml.slice(0, -19), /a listing was cut short/],
    ['has no token for its rest', (xml) => xml.replace('<Enc', '<IsTruncated>true</IsTruncated><Enc'), /no token/],
    ['is a web page', () => '<html></html>', /not the listing of a bucket/],
  ])('whose listing %s is an error', async (_, change, message) => {
    const { source } = await bucket({ list: (xml, response) => response.end(change(xml)) });
    expect(await verdictOn(source, '*.csv')).toMatch(message);
  });

  test('that ends a file early without stating its length is an error', async () => {
    const get = (_, { socket }) => socket.end(`HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n${TEXT.slice(0, 6)}`);
    expect(await verdictOn((await bucket({ get })).source, 'a.csv')).toMatch(/^error .* was cut short/);
  });

  test.each([
    ['ignores the range', (response) => response.end(TEXT), /^fail 1\/3$/],
    [
      'ignores the condition',
      (response) => response.writeHead(206, { etag: '"2"', 'content-range': 'bytes 6-8/9' }).end('33\n'),
      /^error a.csv changed while/,
    ],
  ])('that %s of a resumed download splices nothing', async (_, resume, verdict) => {
    const get = ({ headers }, response) =>
      headers.range
        ? resume(response)
        : response
            .writeHead(200, { etag: '"1"', 'content-length': 9 })
            .write(TEXT.slice(0, 6), () => setTimeout(() => response.destroy(), 50));
    expect(await verdictOn((await bucket({ get })).source, 'a.csv')).toMatch(verdict);
  });

  test('that is busy is asked again', async () => {
    let count = 0;
    const get = (request, response) => (count++ ? response.end(TEXT) : refusing(503, 'SlowDown')(request, response));
    expect(await verdictOn((await bucket({ get })).source, 'a.csv')).toBe('fail 1/3');
  });

  test('that denies a file names the right, and repeats nothing else of its answer', async () => {
    const { source, requests } = await bucket({ get: refusing(403, 'AccessDenied') });
    const project = projectFor({ ...source, sessionToken: 'my-token' }, { table: 'a.csv' });
    const error = await withFiles(project, (opened) => opened.table({ table: 'a.csv' })).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Denied);
    expect(error.message).toMatch(
      /^Assay may not read s3:\/\/b\/a.csv: \S+ answered 403 AccessDenied. Grant the key s3:GetObject.$/,
    );
    expect(requests.at(-1).headers).toMatchObject({
      'x-amz-security-token': 'my-token',
      authorization: expect.stringContaining('x-amz-security-token'),
    });
  });

  test.each([
    [
      'get',
      refusing(403, 'AccessDenied', {}, '<Message>not authorized to perform: kms:Decrypt</Message>'),
      'key kms:Decrypt',
    ],
    ['list', refusing(404, 'NoSuchKey'), 'name out of "endpoint"'],
    ['list', refusing(400, 'ExpiredToken', { 'x-amz-bucket-region': 'us-east-1' }), 'Renew it'],
    ['list', refusing(301, 'PermanentRedirect', { 'x-amz-bucket-region': 'eu-west-1' }), 'in the region eu-west-1'],
  ])('that refuses to %s, as AWS does, has its mend named: %#', async (verb, refuse, mend) => {
    expect(await verdictOn((await bucket({ [verb]: refuse })).source, 'a.csv')).toContain(mend);
  });

  test('that may not be listed passes validate as the place of an action, unless the key was forgotten', async () => {
    const { source } = await bucket({ list: refusing(403, 'AccessDenied') });
    const good = { ...source, type: 'file', path: 's3://b/out.csv' };
    const actions = { good, bad: { ...good, accessKey: undefined, secretKey: undefined } };
    const { stdout } = await new Project({ 'assay.yaml': { actions } }).cli(['validate']);
    expect(stdout).toMatch(/action good: file\n.*action bad: .* No key was given/);
  });

  test('is not listed to its end for a file that is late', async () => {
    const keys = Array.from({ length: 1000 }, (_, index) => `old_${index}.csv`);
    const more = () =>
      `<IsTruncated>true</IsTruncated><NextContinuationToken>${requests.length}</NextContinuationToken>`;
    const list = (xml, response) => response.end(xml.replace('<Contents>', `${more()}$&`));
    const { source, requests } = await bucket({ keys, list });
    expect((await projectFor({ ...source, timeout: '5s' }, { table: 'late.csv' }).evaluate()).retryReason).toBe('file');
    expect(requests.filter(({ url }) => url.includes('continuation-token'))).toEqual([]);
  });

  test('that is public is asked without a key, and one that redirects is not followed', async () => {
    const other = await bucket({});
    const { source, requests } = await bucket({
      get: refusing(307, 'TemporaryRedirect', { location: other.source.endpoint }),
    });
    expect(await verdictOn({ ...source, accessKey: '', secretKey: '' }, 'a.csv')).toMatch(/Redirects are not followed/);
    expect([other.requests, requests.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
  });

  test('has its certificate checked', async () => {
    const tls = selfSigned();
    const project = projectFor((await bucket({ tls })).source, { table: 'a.csv' }).write({ 'ca.pem': tls.cert });
    expect((await project.cli(['check'])).stdout).toMatch(/self-signed certificate.*NODE_EXTRA_CA_CERTS/);
    expect((await project.cli(['check'], { NODE_EXTRA_CA_CERTS: project.path('ca.pem') })).stdout).toContain('1 of 3');
  });
});

describe('an SFTP server with passwords, and none of the extensions of OpenSSH', () => {
  const PASSWORD = 'p@ss/w0rd#1';
  const { OK, EOF, FAILURE, NO_SUCH_FILE } = ssh2.utils.sftp.STATUS_CODE;

  /** It has one folder, and gives a few bytes at a time. */
  function serveFiles(sftp, files) {
    const attrsOf = (path) => ({
      mode: path === '/' ? 0o40755 : 0o100644,
      size: files[path]?.length ?? 0,
      atime: 1,
      mtime: 1,
    });
    let isListed;
    const handlers = {
      REALPATH: (id, path) => sftp.name(id, [{ filename: join('/', path) }]),
      STAT: (id, path) =>
        ['/', '.'].includes(path)
          ? sftp.attrs(id, attrsOf('/'))
          : path in files
            ? sftp.attrs(id, attrsOf(path))
            : sftp.status(id, NO_SUCH_FILE),
      OPENDIR: (id) => ((isListed = false), sftp.handle(id, Buffer.from('/'))),
      READDIR(id) {
        if (isListed) return sftp.status(id, EOF);
        isListed = true;
        sftp.name(
          id,
          Object.keys(files).map((path) => ({ filename: path.slice(1), longname: '', attrs: attrsOf(path) })),
        );
      },
      OPEN: (id, path) => ((files[path] ??= ''), sftp.handle(id, Buffer.from(path))),
      READ: (id, path, at) =>
        at < files[path].length ? sftp.data(id, files[path].slice(at, at + 3)) : sftp.status(id, EOF),
      WRITE: (id, path, _, bytes) => ((files[path] += bytes), sftp.status(id, OK)),
      CLOSE: (id) => sftp.status(id, OK),
      REMOVE: (id, path) => (delete files[path], sftp.status(id, OK)),
      RENAME(id, from, to) {
        if (to in files) return sftp.status(id, FAILURE);
        files[to] = files[from];
        handlers.REMOVE(id, from);
      },
    };
    for (const [name, handler] of Object.entries(handlers)) sftp.on(name, handler);
  }

  async function serverWith(method) {
    const [files, attempts] = [{ '/a.csv': 'v\n1\n2\n-3\n' }, []];
    const server = new ssh2.Server({ hostKeys: [readFileSync(sftpKey('stranger'))] }, (client) => {
      client.on('error', () => undefined);
      client.on('authentication', (context) => {
        attempts.push(context.method);
        const judge = (given) => (given === PASSWORD ? context.accept() : context.reject([method]));
        if (context.method !== method) context.reject([method]);
        else if (method === 'password') judge(context.password);
        else context.prompt('Password:', ([given]) => judge(given));
      });
      client.on('session', (accept) => accept().on('sftp', (start) => serveFiles(start(), files)));
    });
    const path = `sftp://me@127.0.0.1:${await listening(server)}/`;
    const hostKey = readFileSync(sftpKey('stranger.pub'), 'utf8').trim();
    return { files, attempts, source: { type: 'files', path, hostKey, password: PASSWORD } };
  }

  test.each(['password', 'keyboard-interactive'])(
    'gets the password by %s, and only once it is known',
    async (method) => {
      const { source, attempts } = await serverWith(method);
      const hostKey = readFileSync(sftpKey('host_rsa.pub'), 'utf8');
      for (const other of [undefined, hostKey])
        expect(await verdictOn({ ...source, hostKey: other }, 'a.csv')).toMatch(/showed the/);
      expect(attempts).toEqual([]);
      expect(await verdictOn({ ...source, password: 'not-this' }, 'a.csv')).toMatch(/did not let me in/);
      expect(await verdictOn(source, '*.csv')).toBe('fail 1/3');
    },
  );

  test('has its URL kept in .env by init', async () => {
    const [{ source }, project] = [await serverWith('password'), new Project()];
    const url = source.path.replace('me@', `me:${encodeURIComponent(PASSWORD)}@`);
    const runs = [await project.cli(['init', url, '--host-key', source.hostKey]), await project.cli(['check'])];
    expect(runs.map(({ status }) => status)).toEqual([0, 0]);
    expect(project.read('.env')).toBe(`SOURCE_URL="${url}"\n`);
    expect(JSON.stringify(runs) + project.read('assay.yaml')).not.toContain('w0rd');
  });

  test('has a file overwritten', async () => {
    const { source, files } = await serverWith('password');
    const out = {
      ...source,
      type: 'file',
      path: `${source.path}a.csv`,
      records: 'all',
      mode: 'overwrite',
      columns: { v: 'v' },
    };
    const project = projectFor(FILES.data, { table: 'b.csv', events: ['out'] }, { actions: { out } });
    expect((await project.write({ 'b.csv': 'v\n5\n' }).withStore().cli(['run'])).status).toBe(0);
    expect(files).toEqual({ '/a.csv': 'v\n5\n' });
  });
});
