import { execFileSync } from 'node:child_process';
import { named, Project } from './project.js';
import { mysqlDatabase, postgresDatabase } from './servers.js';

export function connectionTo(url, driver = url.startsWith('postgres') ? 'PostgreSQL Unicode' : 'MariaDB Unicode') {
  const { hostname, port, username, password, pathname } = new URL(url);
  return `Driver=${driver};Server=${hostname};Port=${port};Database=${pathname.slice(1)};UID=${username};PWD=${password}`;
}

/** Tables are made by the server's own client, so that no fault of a driver can cancel out. */
const throughOdbc = (create) => async () => {
  const { url, sql } = await create();
  return { type: 'odbc', connection: connectionTo(url), sql };
};

export const odbcPostgres = throughOdbc(postgresDatabase);
export const odbcMariadb = throughOdbc(mysqlDatabase);

export async function odbcSqlite() {
  const path = new Project().path('data.db');
  const literal = (value) => (value === null ? 'null' : `'${value.replaceAll("'", "''")}'`);
  async function sql(text, values?) {
    const rest = values && [...values].reverse();
    const input = rest ? text.replace(/\?/g, () => literal(rest.pop())) : text;
    return JSON.parse(execFileSync('sqlite3', ['-bail', '-json', path], { input, encoding: 'utf8' }) || '[]');
  }
  await sql('vacuum');
  return { type: 'odbc', connection: `Driver=SQLite3;Database=${path}`, sql };
}

export const DRIVERS = [
  { name: 'PostgreSQL', create: odbcPostgres },
  { name: 'MariaDB', create: odbcMariadb },
  { name: 'SQLite', create: odbcSqlite },
];

/** A project with one task, on the table `t`. */
export function projectOn({ connection }, rules, { source = {}, task = {}, ...rest } = {}) {
  const t = { source: 'db', ...('query' in task ? {} : { table: 't' }), rules: named(rules), ...task };
  return new Project({
    'assay.yaml': { ...rest, sources: { db: { type: 'odbc', connection, ...source } }, tasks: { t } },
  });
}

export const valuesOf = (count, rowAt) => Array.from({ length: count }, (_, index) => `(${rowAt(index + 1)})`).join();
