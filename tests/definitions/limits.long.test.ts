import { gzipSync } from 'node:zlib';
import { projectOn, workbook } from '../helpers/files.js';
import { Project } from '../helpers/project.js';

const SMALL_HEAP = ['--max-old-space-size=200'];
const MB = 1024 * 1024;
/** Gzip members may be strung together, which makes a huge file from a small one. */
const repeated = (head, text, megabytes) =>
  Buffer.concat([gzipSync(head), ...Array(megabytes).fill(gzipSync(text.repeat(MB / text.length)))]);

function claimingHugeSheet() {
  const bytes = Buffer.from(workbook({ one: '' }));
  // The unpacked size, in the zip's last directory entry.
  bytes.writeUInt32LE(3000 * MB, bytes.lastIndexOf('PK\x01\x02', undefined, 'latin1') + 24);
  return bytes;
}

test.each([
  ['a config that is too large', `# ${'x'.repeat(5 * MB)}`, /larger than 4 MB/],
  [
    'aliases that multiply',
    Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join('\n'),
    /aliases expanded/,
  ],
  ['an alias inside itself', 'a: &a [*a]', /aliases expanded/],
  ['deep nesting', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /levels|assay.yaml:1/],
  [
    'rule sets that multiply',
    `rules: { r0: { kind: required, field: a } }\nruleSets:\n${Array.from({ length: 12 }, (_, n) => `  r${n + 1}: [${Array(9).fill(`r${n}`)}]`).join('\n')}`,
    /more than 10000 rules/,
  ],
])('%s is refused within a small heap', async (_, text, message) => {
  const { status, stderr } = await new Project({ 'assay.yaml': text }).cli(['check'], {}, SMALL_HEAP);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
});

test.each([
  ['a.csv.gz', () => repeated('v,w\n1,', 'x', 2000), /more than 16 MB/],
  ['b.csv.gz', () => repeated('v,w\n1,', ',', 2000), /more than 16 MB/],
  ['a.jsonl.gz', () => repeated('{"v": "', 'x', 2000), /more than 16 MB/],
  ['a.json.gz', () => repeated('[', '[', 2000), /100 levels/],
  ['a.xlsx', claimingHugeSheet, /unpacks to more than 2 GB/],
])('an endless %s is refused within a small heap', async (name, content, message) => {
  const { status, stdout } = await projectOn(
    { [name]: content() },
    { rules: { r: { kind: 'required', field: 'v' } } },
  ).cli(['check'], {}, SMALL_HEAP);
  expect({ status, stdout }).toEqual({ status: 2, stdout: expect.stringMatching(message) });
});

test('--failed-rows streams more rows than the heap could hold', async () => {
  const project = projectOn(
    {},
    {
      query: "select range as id, repeat('x', 200) as pad from range(600000)",
      rules: { r: { kind: 'range', field: 'id', below: 0 } },
    },
  );
  expect((await project.cli(['check', '--failed-rows', 'out'], {}, ['--max-old-space-size=64'])).status).toBe(1);
  expect(project.lines('out/t.r.csv')).toHaveLength(600_001);
});
