// Sends the statements to the server, and prints the first row of each as one object.
const [url, ...statements] = process.argv.slice(2);

async function connected() {
  if (url.startsWith('mysql')) {
    const connection = await (await import('mysql2/promise')).createConnection(url);
    return { rowsOf: async (sql) => (await connection.query(sql))[0], end: () => connection.end() };
  }
  const client = new (await import('pg')).default.Client(url);
  await client.connect();
  return { rowsOf: async (sql) => (await client.query(sql)).rows, end: () => client.end() };
}

const client = await connected();
const counts = {};
for (const sql of statements) Object.assign(counts, (await client.rowsOf(sql))[0]);
await client.end();
console.log(JSON.stringify(counts));
