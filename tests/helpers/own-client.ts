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
  const { host, username, pathname } = new URL(url);
  const [, catalog, schema] = pathname.split('/');
  const headers = {
    'x-trino-user': username || 'tester',
    'x-trino-catalog': catalog,
    'x-trino-schema': schema,
    'x-trino-time-zone': ZONE,
  };
  const rows: object[] = [];
  for (const body of text.split(';\n')) {
    for (let [next, init] = [`http://${host}/v1/statement`, { method: 'POST', body } as object]; next; init = {}) {
      const response = await fetch(next, { ...init, headers } as RequestInit);
      const session = response.headers.get('x-trino-set-session');
      if (session) headers['x-trino-session'] = session;
      const { nextUri, columns, data = [], error, updateType } = await response.json();
      if (error) throw new Error(error.message);
      if (!updateType)
        rows.push(...data.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]]))));
      next = nextUri;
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
