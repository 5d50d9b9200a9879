import { postgresDatabase } from '../helpers/servers.js';
import { followSteps } from '../helpers/table-keepers-daemon.js';
import { IN_DATABASE, sequences } from '../helpers/table-keepers.js';

test.each(sequences(IN_DATABASE, 4))(
  'a daemon gives tables to teams as the manual says, in sequence %#',
  async ({ steps }) => {
    const { sql, ...source } = await postgresDatabase();
    await sql('create schema hr');
    for (const table of Object.keys(IN_DATABASE.spellings))
      await sql(`create table ${table} as select 'cell' as shown`);
    await followSteps(steps, IN_DATABASE, source);
  },
);
