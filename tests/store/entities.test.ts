import { Store } from '../../src/store/store.js';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';

const SPELLINGS = { timestamptz: 'timestamp with time zone' };

test('the entities describe just the tables and columns that the migrations make', async () => {
  const daemon = await daemonOn(new Project({ 'assay.yaml': 'tasks: {}' }));
  const migrated = await daemon.sql(`
    select concat_ws(' ', c.table_name, c.column_name, data_type, nullif(is_nullable, 'NO'), (
      select 'key' from information_schema.key_column_usage k
      where (k.table_name, k.column_name) = (c.table_name, c.column_name) and constraint_name like '%pkey'
    )) as line from information_schema.columns c where table_schema = current_schema() and table_name <> 'migrations'`);

  const declared = daemon.app
    .get(Store)
    .db.dataSource.entityMetadatas.flatMap(({ tableName, columns }) =>
      columns.map(({ databaseName, type, isArray, isNullable, isPrimary }) =>
        [
          tableName,
          databaseName,
          isArray ? 'ARRAY' : type === Number ? 'integer' : (SPELLINGS[type] ?? type),
          isNullable && 'YES',
          isPrimary && 'key',
        ]
          .filter(Boolean)
          .join(' '),
      ),
    );
  expect(declared.sort()).toEqual(migrated.map(({ line }) => line).sort());
});
