import { comparable, joinKeys } from '../../fields/field-sql.js';
import { aliased, ordinals, rowsIn } from '../../metrics/row-set.js';
import { Field } from '../../options/decorators.js';
import { and } from '../../sql/dialect.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { joinOn, rowPlan } from '../row-rule.js';

class DependencyOptions extends FieldOptions {
  @Field('The fields that decide its value.', { required: true, list: true }) from!: string[];
}

export const dependency: RuleKind<DependencyOptions> = {
  name: 'dependency',
  summary:
    'A row fails when its value differs from the commonest among rows with the same "from". In a tie, all of them fail.',
  family: 'row',
  dimension: 'consistency',
  Options: DependencyOptions,
  async plan(options, rows) {
    const { table, source } = rows;
    const [deciding, typed] = await Promise.all([table.values(options.from), table.value(options.field)]);
    // Not every source has a min() of booleans.
    const value =
      typed.type === 'boolean'
        ? { ...typed, type: 'integer' as const, sql: `case ${typed.sql} when true then 1 when false then 0 end` }
        : typed;
    const keys = [
      ...rows.groups.flatMap((group) => joinKeys(source.dialect, group)),
      ...deciding.map((one) => comparable(source.dialect, one)),
    ];
    const names = keys.map((_, index) => `assay_k${index}`).join(', ');
    const counts = `select ${aliased(keys, 'assay_k').join(', ')}, ${comparable(source.dialect, value)} as variant, min(${value.sql}) as spelling, count(*) as n
      from ${rowsIn(rows, and(...[...deciding, value].map(({ sql }) => `${sql} is not null`)))} group by ${ordinals(keys.length + 1)}`;
    const disputed = `select ${names}, case when count(*) = 1 then min(spelling) end as assay_commonest from (
        select _v.*, rank() over (partition by ${names} order by n desc) as place, count(*) over (partition by ${names}) as variants from (${counts}) _v
      ) _r where place = 1 and variants > 1 group by ${names}`;
    const { joins, alias, isFound } = joinOn(disputed, keys);
    const commonest = `${alias}.assay_commonest`;
    const plan = rowPlan(options, rows, {
      values: [...deciding, typed],
      joins,
      fails: `${isFound} and (${commonest} is null or ${commonest} <> ${value.sql})`,
      proposed: { name: typed.name, sql: commonest, type: typed.type, sensitive: typed.sensitive },
      wording: `have a value in ${options.field} that differs from the usual one for the same ${options.from.join(' and ')}`,
    });
    return { ...plan, columns: typed.columns };
  },
};
