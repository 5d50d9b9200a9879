// How often causes are right, and what they cost.
//   node bench/causes.js accuracy FOLDER [SEED] [CASES] [TABLE...]   FOLDER holds chinook, dirty, matching and daily
//     A TABLE is one of those in causes/tables.js, or the path of a CSV file.
//   scripts/with-servers.sh node bench/causes.js cost [ROWS] [TURNS]
const [part, ...rest] = process.argv.slice(2);
if (!['accuracy', 'cost'].includes(part)) throw new Error('Say "accuracy" or "cost".');
await (await import(`./causes/${part}.js`)).run(...rest);
