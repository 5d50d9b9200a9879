import { configSchema } from '../definitions/json-schema.js';

export async function run(): Promise<void> {
  console.log(JSON.stringify(configSchema()));
}
