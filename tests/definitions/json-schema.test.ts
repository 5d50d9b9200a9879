import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { demoConfig } from '../../src/demo/config.js';
import { Project } from '../helpers/project.js';

test('`init` points to a schema that takes real configs and spots a wrong key', async () => {
  const project = new Project({ 'orders.csv': 'id,total\n1,10\n2,20\n' });
  await project.cli(['init', 'orders.csv']);
  const written = project.read('assay.yaml');
  const schema = JSON.parse(
    readFileSync(project.path(/^# yaml-language-server: \$schema=(.*)/.exec(written)[1]), 'utf8'),
  );
  const accepts = new Ajv({ strict: false }).compile(schema);
  const documented = /```yaml\n(.*?)```/s.exec(readFileSync('docs/config.md', 'utf8'))[1];
  for (const config of [written, demoConfig(2525, 1), documented])
    expect(accepts(parse(config)) || accepts.errors).toBe(true);
  expect(accepts({ rules: { a: { kind: 'range', field: 'n', mxa: 1 } } })).toBe(false);
  const parts = parse(/### Parts\n.*?```yaml\n(.*?)```/s.exec(readFileSync('docs/config.md', 'utf8'))[1]);
  expect(accepts({ tasks: { t: parts } })).toBe(true);
  expect(accepts({ tasks: { t: { bind: { a: { part: 'town', of: 'b', as: 'place' } } } } })).toBe(false);
  expect(accepts({ sources: { a: { type: 'oracle' } } })).toBe(false);
});
