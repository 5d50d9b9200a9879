import type { Named } from '../../definitions/edit/references.js';
import { RepositoryOf } from '../../store/repository.js';
import { lock, storable } from '../../store/sql.js';
import { DefinitionVersion } from './entities.js';

export type VersionPair = DefinitionVersion & { before: object | null; formerName: string | null };

/** Without an identity, it starts a definition. */
export type NewVersion = Pick<DefinitionVersion, 'section' | 'name' | 'body' | 'origin' | 'author'> &
  Partial<Pick<DefinitionVersion, 'identity' | 'isRestored'>>;

/** A definition with its last body, also if it has been deleted, and all the names that it has had. */
export type EverDefined = Pick<DefinitionVersion, 'identity' | 'section' | 'name' | 'origin'> & {
  body: object;
  names: string[];
  isDeleted: boolean;
  /** The id of the version that last changed what a task reads. */
  placedId: number;
};

// A name never has the same number twice, so that nobody's `basedOn` can fit another definition than the one that they read.
const APPEND = `
  insert into definition_versions (identity, section, name, version, origin, body, author, is_restored, created_at)
  select coalesce(identity, place + (select coalesce(max(identity), 0) from definition_versions)), section, name,
    1 + greatest(0, (select max(version) from definition_versions where identity = given.identity),
      (select max(version) from definition_versions where (section, name) = (given.section, given.name))),
    origin, body, author, coalesce("isRestored", false), $2
  from rows from (json_to_recordset($1) as (identity int, section text, name text, origin text, body json, author text, "isRestored" bool))
    with ordinality given (identity, section, name, origin, body, author, "isRestored", place) order by place`;

const PLACE = "array[body ->> 'source', body ->> 'table', body ->> 'tables', body ->> 'query']";
const IS_LATEST =
  'not exists (select from definition_versions later where later.identity = v.identity and later.id > v.id)';
const lastCalled = (condition: string): string =>
  `select distinct on (section, name) identity from definition_versions where ${condition} order by section, name, id desc`;

export class DefinitionVersionRepository extends RepositoryOf(DefinitionVersion) {
  /** Whoever changes definitions, or what follows from them, takes turns. */
  lock(): Promise<void> {
    return lock(this.manager, 'assay definitions');
  }

  async append(versions: NewVersion[], now: Date): Promise<void> {
    if (versions.length) await this.execute(APPEND, storable(versions), now);
  }

  /** The last version of each definition, now or up to the version with this id. Deletions are among them. */
  latest(upTo?: number): Promise<DefinitionVersion[]> {
    const sql = `select * from (select distinct on (identity) * from definition_versions where id <= coalesce($1, id) order by identity, id desc) v
      order by section, name, id`;
    return this.rows(sql, upTo);
  }

  everDefined(): Promise<EverDefined[]> {
    return this
      .rows(`select v.identity, section, name, origin, body, names, placed_id, last_id <> v.id as is_deleted from (
      select max(id) as last_id, max(id) filter (where has_body) as id, array_agg(distinct name) as names,
        max(id) filter (where is_placed) as placed_id
      from (
        select id, identity, name, body is not null as has_body,
          ${PLACE} is distinct from lag(${PLACE}) over (partition by identity order by id) as is_placed
        from definition_versions
      ) edits group by identity
    ) ever join definition_versions v using (id) order by last_id`);
  }

  /** The definition that has this name now. */
  named({ section, name }: Named): Promise<DefinitionVersion | undefined> {
    return this.row(
      `select * from definition_versions v where (section, name) = ($1, $2) and body is not null and ${IS_LATEST}`,
      section,
      name,
    );
  }

  lastOf(identity: number): Promise<DefinitionVersion | undefined> {
    return this.row('select * from definition_versions where identity = $1 order by id desc limit 1', identity);
  }

  /** The dashboard's last version of each definition that a file has since stood in for. */
  shadowed(): Promise<DefinitionVersion[]> {
    return this.rows(`select * from (
      select distinct on (identity) * from definition_versions where origin = 'dashboard' or body is null order by identity, id desc
    ) v where body is not null and not (${IS_LATEST})`);
  }

  /** The identities that have had more than one name. */
  renamed(): Promise<number[]> {
    return this.values('select identity from definition_versions group by 1 having min(name) <> max(name)');
  }

  async lastDashboardEdit(): Promise<number> {
    return (
      await this.onlyRow(
        "select coalesce(max(id), 0) as id from definition_versions where origin = 'dashboard' and not is_restored",
      )
    ).id;
  }

  /** The edits of these definitions within a span, which leaves out its start. */
  editsOf(named: Named[], after: Date, until: Date): Promise<DefinitionVersion[]> {
    const sql = `select * from definition_versions where version > 1 and created_at > $2 and created_at <= $3
      and identity in (${lastCalled('(section, name) in (select * from json_to_recordset($1) as named (section text, name text))')}) order by id desc limit 20`;
    return this.rows(sql, storable(named), after, until);
  }

  /** Each version with the one before it, the newest first. A name stands for the definition that had it last. */
  log(
    { section, name }: Partial<Named>,
    identities: number[] | null,
    limit: number,
    offset = 0,
  ): Promise<VersionPair[]> {
    const sql = `select v.*, p.body as before, nullif(p.name, v.name) as former_name from (
        select * from definition_versions where ($1::text is null or section = $1) and ($2::text is null or identity in (${lastCalled('name = $2')}))
        and ($5::int[] is null or identity = any($5))
      order by id desc limit $3 offset $4
      ) v left join lateral (select body, name from definition_versions where identity = v.identity and id < v.id order by id desc limit 1) p on true
      order by v.id desc`;
    return this.rows(sql, section, name, limit, offset, identities);
  }
}
