import { setMaxListeners } from 'node:events';
import { cached } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { milliseconds } from '../support/time.js';
import { Scratch } from './duckdb/scratch.js';
import type { Source, SourceDefinition, SourceSettings, Writer } from './source.js';

const LONGEST_TIMEOUT = 2 ** 31 - 5000;

export interface Limits {
  signal?: AbortSignal;
  /** Overrides each source's own time limit. */
  timeout?: string;
  /** Whether to read each database in one transaction, which holds its locks until the sources are closed. */
  snapshot?: boolean;
}

/** The sources of one run: opened when first used, and closed together. */
export class OpenSources {
  private readonly opened = new Map<string, Promise<Source>>();
  private readonly never = new AbortController().signal;
  private readonly scratches = new Map<string, Promise<Scratch>>();

  constructor(
    private readonly definitions: ReadonlyMap<string, SourceDefinition>,
    private readonly limits: Limits = {},
  ) {
    // Every statement in progress listens for the abort.
    setMaxListeners(0, limits.signal ?? this.never);
  }

  get(name: string): Promise<Source> {
    const definition = this.definition(name);
    return cached(this.opened, name, () => definition.type.open(definition.options, this.settings(definition)));
  }

  /** Where data from these sources can meet: in one of them, if it is embedded already. */
  async scratchFor(sources: Source[]): Promise<Scratch> {
    const embedded = sources.find((source) => source instanceof Scratch);
    if (embedded) return embedded;
    const { settings } = sources[0] as Source;
    return cached(this.scratches, settings.name, () => Scratch.open(settings));
  }

  /** The caller closes the writer. */
  writer(name: string): Promise<Writer> {
    const definition = this.definition(name);
    if (!definition.type.openWriter) throw new UserError(`Source "${name}" cannot be written to.`);
    return definition.type.openWriter(definition.options, this.settings(definition));
  }

  throwIfAborted(): void {
    this.limits.signal?.throwIfAborted();
  }

  /** Frees what has been read. A source that is asked for again is opened afresh. */
  async close(): Promise<void> {
    const all = [...this.opened.values(), ...this.scratches.values()];
    for (const cache of [this.opened, this.scratches]) cache.clear();
    await Promise.allSettled(all.map(async (source) => (await source).close?.()));
  }

  definition(name: string): SourceDefinition {
    const definition = this.definitions.get(name);
    if (!definition) throw new UserError(`There is no source "${name}".`);
    return definition;
  }

  private settings({ name, options, timezone, baseDir }: SourceDefinition): SourceSettings {
    const { signal = this.never, timeout = options.timeout, snapshot = false } = this.limits;
    return {
      name,
      timezone,
      baseDir,
      signal,
      snapshot,
      missing: options.missing,
      timeout: Math.min(milliseconds(timeout), LONGEST_TIMEOUT),
    };
  }
}

export async function withSources<T>(
  definitions: ReadonlyMap<string, SourceDefinition>,
  limits: Limits,
  use: (sources: OpenSources) => Promise<T>,
): Promise<T> {
  const sources = new OpenSources(definitions, limits);
  try {
    return await use(sources);
  } finally {
    await sources.close();
  }
}
