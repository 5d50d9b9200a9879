import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import aws4 from 'aws4';

function setting(variable) {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. Run this suite through scripts/with-storage.sh.`);
  return value;
}

const newName = () => `test-${randomUUID()}`;

export const sftpKey = (name) => join(setting('TEST_SFTP_KEYS'), name);

/** A new, empty folder in a bucket of its own. It is filled and read without Assay's client. */
export async function s3Folder() {
  const [endpoint, accessKey, secretKey] = ['ENDPOINT', 'ACCESS_KEY', 'SECRET_KEY'].map((name) =>
    setting(`TEST_S3_${name}`),
  );
  const { host, hostname, port } = new URL(endpoint);
  const bucket = newName();
  async function call(method, path, body?) {
    const unsigned = { service: 's3', method, host, path: `/${bucket}${path}`, body };
    const signed = aws4.sign(unsigned, { accessKeyId: accessKey, secretAccessKey: secretKey });
    const sent = request({ hostname, port, method, path: signed.path, headers: signed.headers, agent: false });
    const [response] = await once(sent.end(body), 'response');
    const answer = await buffer(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer;
  }
  const pathOf = (name) => `/in/${name.split('/').map(encodeURIComponent).join('/')}`;
  async function names(after = '') {
    const page = String(await call('GET', `?prefix=in%2F&marker=${encodeURIComponent(after)}`));
    const keys = [...page.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => key);
    return keys.length ? [...keys.map((key) => key.slice('in/'.length)), ...(await names(keys.at(-1)))] : [];
  }
  await call('PUT', '');
  return {
    source: { type: 'files', path: `s3://${bucket}/in`, endpoint, accessKey, secretKey },
    port: Number(port),
    async put(files) {
      for (const [name, content] of Object.entries(files)) await call('PUT', pathOf(name), Buffer.from(content));
    },
    read: async (name) => String(await call('GET', pathOf(name))),
    remove: (name) => call('DELETE', pathOf(name)),
    names: () => names(),
  };
}

/** A new, empty folder on the SFTP server. It is filled and read on the disk. */
export async function sftpFolder() {
  const [url, dir] = [setting('TEST_SFTP_URL'), join(setting('TEST_SFTP_HOME'), newName())];
  mkdirSync(dir);
  chmodSync(dir, 0o777);
  const hostKey = readFileSync(sftpKey('host_ed25519.pub'), 'utf8').trim();
  // Long enough ago that Assay need not wait for their writer.
  let time = Math.floor(Date.now() / 1000) - 3 * 3600;
  return {
    source: { type: 'files', path: url + dir, privateKey: sftpKey('user'), hostKey },
    port: Number(new URL(url).port),
    dir,
    async put(files) {
      for (const [name, content] of Object.entries(files)) {
        const [path, draft] = [join(dir, name), `${dir}.draft`];
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(draft, content);
        utimesSync(draft, ++time, time);
        renameSync(draft, path);
      }
    },
    read: async (name) => readFileSync(join(dir, name), 'utf8'),
    remove: async (name) => rmSync(join(dir, name)),
    names: async () =>
      readdirSync(dir, { recursive: true })
        .filter((name) => statSync(join(dir, name)).isFile())
        .sort(),
  };
}

export const STORAGES = [
  { name: 'S3', create: s3Folder },
  { name: 'SFTP', create: sftpFolder },
];

/** A backend of local files, on a server: every file that it makes is moved there. */
const movedTo =
  ({ name, create }) =>
  (local) => ({
    ...local,
    name: `${local.name} on ${name}`,
    async open() {
      const [folder, opened] = [await create(), await local.open()];
      return {
        source: folder.source,
        async create(...args) {
          const file = await opened.create(...args);
          const path = args.at(-1).path(file);
          await folder.put({ [file]: readFileSync(path) });
          rmSync(path);
          return file;
        },
      };
    },
  });

export const [onS3, onSftp] = STORAGES.map(movedTo);

/** For the tests of `tables`. */
export const TABLE_FOLDERS = STORAGES.map(({ name, create }) => [
  name,
  async () => {
    const { source, put, remove } = await create();
    const nameOf = (table) => `${table}.csv`;
    return {
      source,
      nameOf,
      create: (table) => put({ [nameOf(table)]: 'n\n1\n' }),
      drop: (table) => remove(nameOf(table)),
    };
  },
]);
