import pg from 'pg';
import { SQL_CONTENDERS } from '../workloads/orders.js';

const [name, url] = process.argv.slice(2);
const client = new pg.Client(url);
await client.connect();
const counts = {};
for (const sql of SQL_CONTENDERS[name]) Object.assign(counts, (await client.query(sql)).rows[0]);
await client.end();
console.log(JSON.stringify(counts));
