import { In } from 'typeorm';
import { mayBeCell } from '../../fields/columns.js';
import { RepositoryOf } from '../../store/repository.js';
import { CatalogueEntry } from './entities.js';

export class CatalogueRepository extends RepositoryOf(CatalogueEntry) {
  ofSources(sources: Iterable<string>): Promise<CatalogueEntry[]> {
    return this.find({ where: { source: In([...sources]) }, order: { source: 'asc', name: 'asc' } });
  }

  rememberColumns(source: string, name: string, columns: string[]): Promise<void> {
    return this.insertAll(
      [{ source, name, columns: columns.filter((column) => !mayBeCell(column)) }],
      'on conflict (source, name) do update set columns = excluded.columns where catalogue.columns is distinct from excluded.columns',
    );
  }

  /** Tables that are no longer listed go, unless they are `kept`. */
  async replaceTables(source: string, names: string[], kept: string[]): Promise<void> {
    await this.execute('delete from catalogue where source = $1 and name <> all($2)', source, [...names, ...kept]);
    await this.insertAll(
      names.map((name) => ({ source, name })),
      'on conflict do nothing',
    );
  }
}
