import { DuckDBInstance } from '@duckdb/node-api';

const connection = await (await DuckDBInstance.create()).connect();
const result = await connection.runAndReadAll(`select count(*) as _rows from '${process.argv[2]}'`);
console.log(JSON.stringify(result.getRowObjectsJson()[0]));
