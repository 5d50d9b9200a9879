import { configSchema } from '../definitions/export/json-schema.js';

export async function run(): Promise<void> {
  console.log(JSON.stringify(configSchema()));
}
