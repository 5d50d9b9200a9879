import { randomUUID } from 'node:crypto';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { TrinoStatement } from '../../src/sources/trino/client.js';
import { cleanUp } from './cleanup.js';

export function serverUrl(variable) {
  const url = process.env[variable];
  if (!url) throw new Error(`${variable} is not set. Run this suite through scripts/with-servers.sh.`);
  return url;
}

const newName = () => `test_${randomUUID().replaceAll('-', '')}`;

/** A new, empty PostgreSQL database. */
export async function postgresDatabase() {
  const url = new URL(serverUrl('TEST_POSTGRES_URL'));
  const admin = new pg.Client(url.href);
  await admin.connect();
  url.pathname = newName();
  await admin.query(`create database ${url.pathname.slice(1)}`);
  await admin.end();
  const client = new pg.Client(url.href);
  await client.connect();
  cleanUp(() => client.end());
  return { type: 'postgres', url: url.href, sql: async (text, values?) => (await client.query(text, values)).rows };
}

/** A new, empty MariaDB or MySQL database. */
export async function mysqlDatabase(server = 'TEST_MYSQL_URL') {
  const url = new URL(serverUrl(server));
  const connection = await mysql.createConnection({
    uri: url.href,
    multipleStatements: true,
    dateStrings: true,
    charset: 'utf8mb4',
  });
  cleanUp(() => connection.end());
  url.pathname = newName();
  await connection.query(`create database ${url.pathname.slice(1)}; use ${url.pathname.slice(1)}`);
  return {
    type: 'mysql',
    url: url.href,
    sql: async (text, values?) => (await connection.query(text, values))[0] as never[],
  };
}

export const DATABASES = [
  { name: 'PostgreSQL', create: postgresDatabase },
  { name: 'MariaDB', create: mysqlDatabase },
];

/** A new, empty schema in Trino's memory catalog. */
export async function trinoSchema() {
  const name = newName();
  const url = serverUrl('TEST_TRINO_URL').replace('/default', `/${name}`);
  async function sql(text) {
    const rows: unknown[][] = [];
    const settings = { name: 'trino', timezone: 'UTC', timeout: 100_000, baseDir: '.' };
    for await (const { data = [] } of new TrinoStatement(url, settings).answers(text)) rows.push(...data);
    return rows;
  }
  await sql(`create schema ${name}`);
  return { type: 'trino', url, sql };
}
