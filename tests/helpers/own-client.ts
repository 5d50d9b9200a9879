import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { text as textOf } from 'node:stream/consumers';
import mysql from 'mysql2/promise';
import pg from 'pg';

/** Far from any zone that a source in the tests has. */
const ZONE = '-11:00';

async function onPostgres(url, text) {
  const client = new pg.Client({ connectionString: url, options: '-c timezone=Pacific/Pago_Pago' });
  await client.connect();
  try {
    return [await client.query(text)].flat().at(-1)!.rows;
  } finally {
    await client.end();
  }
}

async function onMysql(uri, text) {
  const connection = await mysql.createConnection({ uri, multipleStatements: true, dateStrings: true });
  try {
    // What the mariadb command asks for by default.
    await connection.query(`set names utf8mb3, time_zone = '${ZONE}'`);
    const [answer] = await connection.query(text);
    return /^set (?!statement)/.test(text) ? answer[1] : answer;
  } finally {
    await connection.end();
  }
}

/** As its command does: one statement at a time, with the zone that any of them has set. */
async function onTrino(url, text) {
  const { host, username, password, pathname, searchParams } = new URL(url);
  const [, catalog, schema] = pathname.split('/');
  const headers = {
    'x-trino-catalog': catalog,
    'x-trino-schema': schema,
    'x-trino-time-zone': ZONE,
    'x-trino-client-capabilities': 'PARAMETRIC_DATETIME',
  };
  const options = { headers, auth: `${username}:${password}`, ca: readFileSync(searchParams.get('sslca')!) };
  async function ask(path, body?) {
    const sent = request(`https://${host}${path}`, { ...options, method: body ? 'POST' : 'GET' }).end(body);
    const [response] = await once(sent, 'response');
    const session = response.headers['x-trino-set-session'];
    if (session) headers['x-trino-session'] = session;
    return JSON.parse(await textOf(response));
  }
  const rows: object[] = [];
  for (const statement of text.split(';\n')) {
    for (let answer = await ask('/v1/statement', statement); ; answer = await ask(new URL(answer.nextUri).pathname)) {
      const { nextUri, columns, data = [], error, updateType } = answer;
      if (error) throw new Error(error.message);
      if (!updateType)
        rows.push(...data.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]]))));
      if (!nextUri) break;
    }
  }
  return rows;
}

/** Runs text as a user would: on a connection of its own, with default settings and another time zone. */
export async function inOwnClient({ type, url }, text): Promise<Record<string, unknown>[]> {
  return { postgres: onPostgres, mysql: onMysql, trino: onTrino }[type](url, text).catch((error) => {
    throw new Error(`${error.message}\n${text}`);
  });
}
