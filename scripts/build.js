// Does what `nest build` does with nest-cli.json. The Nest CLI itself needs Node 22.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname } from 'node:path';

const { sourceRoot, entryFile, compilerOptions } = JSON.parse(readFileSync('nest-cli.json', 'utf8'));
const assetTypes = compilerOptions.assets.map((pattern) => extname(pattern));

rmSync('dist', { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
// Types are checked by `npm run lint`.
if (spawnSync(process.execPath, [tsc, '--noCheck'], { stdio: 'inherit' }).status !== 0) process.exit(1);
cpSync(sourceRoot, 'dist', {
  recursive: true,
  filter: (path) => statSync(path).isDirectory() || assetTypes.includes(extname(path)),
});
chmodSync(`dist/${entryFile}.js`, 0o755);
