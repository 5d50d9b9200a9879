import { UserError } from '../../../../support/errors.js';
import { Denied } from '../../../faults.js';
import { leadsOut, type Search } from '../storage.js';
import { startOf } from './address.js';
import { requireFewEnough, type FileServer, type RemoteEntry } from './server.js';

/** Makes one call to the server. */
export type Ask = <T>(call: (server: FileServer, signal: AbortSignal) => Promise<T>) => Promise<T>;

const lastStepOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** One search of a server. It lists only the folders that the pattern can lead to, and in those only what starts as it does. */
export class Walk {
  private count = 0;

  constructor(
    private readonly ask: Ask,
    /** What the paths in the source's folder start with. */
    private readonly start: string,
    private readonly search: Search,
  ) {}

  entries(): Promise<RemoteEntry[]> {
    const { within = '', pattern, depth = Infinity } = this.search;
    return this.below(this.start + within, pattern.split('/'), depth, []);
  }

  /** `left` has the real paths of the folders that were left through a link on the way here. */
  private async below(folder: string, steps: string[], depth: number, left: string[]): Promise<RemoteEntry[]> {
    const [step = '', ...rest] = steps;
    if (!step.includes('*') && rest.length) return this.below(startOf(folder) + step, rest, depth, left);
    const isAll = step === '**';
    const flat = isAll && depth === Infinity ? await this.descendants(folder) : undefined;
    if (flat) return flat;

    const found = await this.children(folder, isAll ? '*' : step);
    if (!isAll && !rest.length) return found.filter(({ version }) => version || this.search.withFolders);
    const folders = depth > 0 ? found.filter(({ version }) => !version) : [];
    const deeper = await Promise.all(
      folders.map(async (entry) => {
        const trail = entry.isLink ? await this.follow(folder, entry, left) : left;
        return trail ? this.below(entry.path, isAll ? steps : rest, depth - 1, trail) : [];
      }),
    );
    return [isAll ? found.filter(({ version }) => version) : [], ...deeper].flat();
  }

  private async children(folder: string, step: string): Promise<RemoteEntry[]> {
    const [prefix = '', suffix] = step.split('*');
    const { enough = Infinity } = this.search;
    const all = await this.ask((server, signal) => server.children(folder, prefix, enough, signal)).catch(
      (error: unknown) =>
        error instanceof Denied && this.isSurvey && startOf(folder) !== this.start ? [] : Promise.reject(error),
    );
    requireFewEnough((this.count += all.length));
    return all.filter(({ path, version }) => {
      const name = lastStepOf(path);
      if (!name || name.startsWith('.') || (!version && name === this.search.skip)) return false;
      return suffix === undefined ? name === prefix : name.slice(prefix.length).endsWith(suffix);
    });
  }

  private async descendants(folder: string): Promise<RemoteEntry[] | undefined> {
    const all = await this.ask(async (server, signal) => server.descendants?.(folder, signal));
    requireFewEnough((this.count += all?.length ?? 0));
    return all?.filter(({ path }) => {
      const steps = path.slice(startOf(folder).length).split('/');
      return (
        !steps.some((step) => step.startsWith('.')) && !steps.slice(0, -1).some((step) => step === this.search.skip)
      );
    });
  }

  /** Undefined for a link that is not to be entered, as one that leads back up. */
  private async follow(folder: string, link: RemoteEntry, left: string[]): Promise<string[] | undefined> {
    const realPathOf = async (path: string): Promise<string> =>
      startOf(await this.ask((server, signal) => server.realPath(path, signal)));
    const [here, target] = await Promise.all([realPathOf(folder), realPathOf(link.path)]);
    const trail = [...left, here];
    if (trail.some((path) => path.startsWith(target))) return undefined;
    if (target.startsWith(this.start)) return trail;
    if (this.isSurvey) return undefined;
    throw new UserError(leadsOut(link.path.slice(this.start.length)));
  }

  private get isSurvey(): boolean {
    return this.search.depth !== undefined;
  }
}
