// What `assay init` is worth with no rule written by hand. Usage:
//   database.js accuracy [SCHEMA...]    CHINOOK names chinook.sql, and SEED changes the generated schemas
//   database.js size [TABLES] [ROWS]
import { accuracyOn } from './database/accuracy.js';
import { chinook } from './database/chinook.js';
import { freight } from './database/freight.js';
import { shop } from './database/shop.js';
import { timeInit } from './database/size.js';

const SCHEMAS = { chinook: chinook(true), 'chinook-bare': chinook(false), shop, freight };
const [part, ...rest] = process.argv.slice(2);

if (part === 'size') await timeInit(...rest.map(Number));
else {
  const results = {};
  for (const name of rest.length ? rest : Object.keys(SCHEMAS)) results[name] = await accuracyOn(name, SCHEMAS[name]);
  console.table(results);
}
