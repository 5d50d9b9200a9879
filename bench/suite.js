// Assay beside its peers, with every count checked. Usage: suite.js [PART...], where PARTS has the names.
// PANDERA_PYTHON names a Python that has pandera and pyarrow. ROUNDS and ROWS change the size, and WORKLOAD picks one.
import { onMariadb, onOneDay, onPostgres, whenManyFail } from './suite/databases.js';
import { demoStart } from './suite/demo.js';
import { onFiles, onUntidyFiles } from './suite/files.js';
import { ROWS } from './suite/race.js';
import { manyTasks, onSmallFile } from './suite/small-tasks.js';
import { claims } from './workloads/claims.js';
import { orders } from './workloads/orders.js';

const WORKLOADS = [
  [orders, ROWS],
  [claims, ROWS * 0.4],
].filter(([{ name }]) => name === (process.env.WORKLOAD ?? name));

const onEach =
  (part, share = 1) =>
  async () => {
    for (const [workload, rows] of WORKLOADS) await part(workload, rows * share);
  };

const PARTS = {
  postgres: onEach(onPostgres),
  many: () => whenManyFail(ROWS),
  day: () => onOneDay(ROWS),
  mariadb: onEach(onMariadb, 0.2),
  files: onEach(onFiles),
  untidy: onEach(onUntidyFiles),
  small: onSmallFile,
  tasks: manyTasks,
  demo: () => demoStart(),
};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
