// The twenty checks through ODBC, with every count checked. It needs the odbc package, the three drivers and sqlite3.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inMariadb, inPostgres } from './suite/databases.js';
import { check, configFor, folder, ROWS } from './suite/race.js';
import { ASSAY, duck, round } from './support.js';
import { orders } from './workloads/orders.js';

const DIST = join(ASSAY[1], '../..');

function connectionTo({ url }, driver) {
  const { hostname, port, username, password, pathname } = new URL(url);
  return `Driver=${driver};Server=${hostname};Port=${port};Database=${pathname.slice(1)};UID=${username};PWD=${password}`;
}

async function inSqlite() {
  const [path, csv] = [join(folder, 'orders.db'), join(folder, 'import.csv')];
  rmSync(path, { force: true });
  execFileSync('sqlite3', [path, orders.mariadbTables]);
  for (const [table, select] of Object.entries({ orders: orders.selectMain(ROWS), customers: orders.selectOther })) {
    await duck(`copy (${select}) to '${csv}' (header false)`);
    execFileSync('sqlite3', [path, `.import --csv ${csv} ${table}`]);
  }
  rmSync(csv);
  return `Driver=SQLite3;Database=${path}`;
}

const DRIVERS = {
  PostgreSQL: async () => connectionTo(await inPostgres(orders, ROWS), 'PostgreSQL Unicode'),
  MariaDB: async () => connectionTo(await inMariadb(orders, ROWS), 'MariaDB Unicode'),
  SQLite: inSqlite,
};

/** The peaks of this benchmark's `assay check` and of its driver's process, in MB. */
function notePeaks(peaks) {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const [, script] = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
      const kind = script?.startsWith(DIST) && /(cli|process)\/main\.js$/.exec(script)?.[1];
      if (kind)
        peaks[kind] = Math.max(
          peaks[kind],
          /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024,
        );
    } catch {
      // It has just ended.
    }
  }
}

const figures = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DRIVERS)) {
  const config = configFor(orders, { type: 'odbc', connection: await DRIVERS[name]() });
  const peaks = { cli: 0, process: 0 };
  const watching = setInterval(notePeaks, 500, peaks);
  const { wall } = await check(config, orders.expectedCounts(ROWS))(name);
  clearInterval(watching);
  figures[name] = {
    'wall s': round(wall),
    'rows a second': Math.round(ROWS / wall),
    'Assay, MB': Math.round(peaks.cli),
    "the driver's process, MB": Math.round(peaks.process),
  };
}
console.table(figures);
