import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { daemonOn } from './daemon.js';
import { byRule, clientOf, Project } from './project.js';

/** What scripts/keep-release.js has kept of one release, on one kind of store. */
export class Release {
  readonly project = new Project();
  readonly facts;

  constructor(
    private readonly folder: string,
    private readonly kind: 'embedded' | 'server',
  ) {
    cpSync(join(folder, 'project'), this.project.dir, { recursive: true });
    cpSync(join(folder, kind, 'backup.gz'), this.project.path('backup.gz'));
    this.facts = JSON.parse(String(this.unpacked('facts.json.br')));
  }

  text(name) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  unpacked(name) {
    return brotliDecompressSync(readFileSync(join(this.folder, this.kind, name)));
  }

  unpackEmbeddedStore() {
    for (const [name, bytes] of Object.entries(unzipSync(this.unpacked('store.zip.br')))) {
      const path = this.project.path(`.assay/${name}`);
      mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
      if (!name.endsWith('/')) writeFileSync(path, bytes);
    }
  }

  async restoreBackup(databaseUrl?) {
    if (!databaseUrl) this.project.withStore();
    const restored = await this.project.cli(['restore', 'backup.gz'], { ASSAY_DATABASE_URL: databaseUrl });
    expect(restored).toMatchObject({ status: 0 });
  }

  /** Opens the store with today's daemon. Everything must be there, and the upgrade alone must raise nothing. */
  async expectAllInPlace(databaseUrl?) {
    const { now, answers, token, password, invitation } = this.facts;
    const daemon = await daemonOn(this.project, { databaseUrl, now: new Date(now) });
    // The title of a message has gained its finding.
    const asReleased = (key, value) => (key === 'about' ? value.replace(/: .* \((.*)\)$/, ': $1') : value);
    for (const [path, answer] of Object.entries(answers))
      expect({ path, answer: JSON.parse(await daemon.page(`/api/${path}`), asReleased) }).toMatchObject({
        path,
        answer,
      });

    const viewer = clientOf(daemon.url, token);
    expect((await viewer.request('/api/tasks')).status).toBe(200);
    expect((await viewer.request('/api/violations')).status).toBe(403);
    for (const username of ['admin', 'analyst']) {
      const body = new URLSearchParams({ username, password });
      expect((await fetch(`${daemon.url}/sign-in`, { method: 'POST', body, redirect: 'manual' })).status).toBe(303);
    }
    expect((await fetch(daemon.url + invitation)).status).toBe(200);

    const lastRuns = Object.entries(answers).flatMap(([path, { runs }]) => (path.startsWith('runs/') ? runs : []));
    expect(lastRuns.length).toBeGreaterThan(4);
    const gist = ({ results }) =>
      byRule({
        results: results.map(({ rule, group, status, checked, failed, accepted, violations }) => ({
          ...{ rule, group, status, checked, failed, accepted, violations },
        })),
      });
    await daemon.pass('1d');
    for (const before of lastRuns) expect(gist(await daemon.run(before.task))).toEqual(gist(before));
    expect(this.project.lines('told.jsonl')).toEqual([]);
    expect(answers['violations?state=all&limit=500'].items).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ state: 'accepted', key: { email: expect.stringMatching(/^•••/) } }),
        expect.objectContaining({ state: 'fixed' }),
      ]),
    );
  }
}

export const RELEASES = ['tests/released/format-1'];
