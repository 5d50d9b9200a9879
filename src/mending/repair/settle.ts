import type { Check } from '../../definitions/config.js';
import type { PrepareContext } from '../../rules/kind.js';
import { dropTable } from '../../sql/changes.js';
import { ALWAYS, and, isNotNull, isNull, not, or } from '../../sql/predicate.js';
import type { Select } from '../../sql/select.js';
import { joined, predicate, ROW_COUNT, sql, type Predicate, type Relation, type Statement } from '../../sql/sql.js';
import { collect, inTurn } from '../../support/collections.js';
import type { Draft } from './draft.js';
import { columnsSeenBy, findingsOf } from './findings.js';
import { onlyGuesses, type Mender } from './menders.js';

/** Rules that have not agreed on a cell by then are taken never to. */
const MOST_ROUNDS = 8;
const PROPOSED = sql`_f.value`;

const REASONS = ['accepted', 'unproposed', 'ambiguous', 'disputed', 'outvoted'] as const;
export type Reason = (typeof REASONS)[number];

/** What one rule does to the table. */
export interface Outcome {
  mender: Mender;
  changed: number;
  /** The rows that still fail it. */
  left: Partial<Record<Reason, number>>;
}

/** The rows in which a rule's proposals count for the time being. */
type Turn = (mender: Mender) => Predicate;

/** Applies the rules to the draft, each to what the others have made of it, until none has more to propose. */
export class Settlement {
  private readonly findings = new Map<Mender, { versions: string; table: Relation }>();
  private readonly inOrder: Mender[];

  constructor(
    private readonly menders: Mender[],
    private readonly draft: Draft,
    private readonly contextOf: (check: Check) => PrepareContext,
  ) {
    // Spellings are put right before they are counted, and columns before the parts of them.
    const rankOf = ({ check, indirect }: Mender): number =>
      check.kind.comparesRows ? 1 + Math.sign(indirect.length) : 0;
    this.inOrder = menders.filter(({ check }) => !onlyGuesses(check)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }

  /** Gaps are filled last, and no value is then overruled in a row that had none: a default must not outvote the data. */
  async reach(): Promise<Outcome[]> {
    const { copy } = this.draft;
    const hasGap = (fields: Mender['fields']): Predicate => or(...fields.map(({ missing }) => copy.holds(missing)));
    const ofValues: Turn = ({ fields }) => not(hasGap(fields.slice(0, 1)));
    const ofGaps: Turn = ({ check, fields }) => (check.kind.comparesRows ? hasGap(fields) : ALWAYS);
    for (const guess of this.menders.filter(({ check }) => onlyGuesses(check))) await this.apply(guess, ofValues);
    for (const turn of [ofValues, ofGaps]) await this.settle(turn);
    return inTurn(this.menders, (mender) => this.outcomeOf(mender));
  }

  private async settle(turn: Turn): Promise<void> {
    const { draft } = this;
    for (let hasFrozen = true; hasFrozen;) {
      for (let round = 0; round < MOST_ROUNDS; round++)
        if (!(await inTurn(this.inOrder, (mender) => this.apply(mender, turn))).includes(true)) break;
      hasFrozen = false;
      for (const mender of this.inOrder) {
        // A cell that rules keep changing, or that fails with the very value that is proposed.
        const isGiven = isNotNull(draft.newValue(mender.target));
        const where = and(this.isOpen(mender, turn), or(isGiven, not(this.isNews(mender))));
        const disputed = await this.failing(mender, { columns: { n: draft.copy.number }, where });
        hasFrozen = await draft.freeze(mender.target, disputed);
        if (hasFrozen) break;
      }
    }
  }

  private async apply(mender: Mender, turn: Turn): Promise<boolean> {
    const columns = { n: this.draft.copy.number, value: PROPOSED };
    const values = await this.failing(mender, { columns, where: and(this.isOpen(mender, turn), this.isNews(mender)) });
    return this.draft.change(mender.target, values, this.menders.indexOf(mender));
  }

  private isNews({ target }: Mender): Predicate {
    return predicate`${PROPOSED} is distinct from coalesce(${this.draft.newValue(target)}, ${this.draft.copy.cell(target)})`;
  }

  private isOpen(mender: Mender, turn: Turn): Predicate {
    const { outvoted, ...obstacles } = this.reasonsOf(mender);
    return and(turn(mender), ...Object.values(obstacles).map(not));
  }

  private reasonsOf(mender: Mender): Record<Reason, Predicate> {
    const { draft } = this;
    return {
      accepted: draft.copy.isAccepted(mender),
      unproposed: isNull(PROPOSED),
      ambiguous: draft.copy.isAmbiguous,
      disputed: draft.isFrozen(mender.target),
      outvoted: ALWAYS,
    };
  }

  /** A query on the rows that fail the rule as the draft stands. */
  private async failing(mender: Mender, select: Omit<Select, 'from'>): Promise<Statement> {
    const { draft } = this;
    const versions = String(columnsSeenBy(mender).map((column) => draft.versionOf(column)));
    let known = this.findings.get(mender);
    if (known?.versions !== versions) {
      if (known) await draft.scratch.execute(dropTable(known.table));
      known = { versions, table: await findingsOf(mender, draft, this.contextOf(mender.check)) };
      this.findings.set(mender, known);
    }
    return draft.select({ ...select, joins: [sql`join ${known.table} _f on _f.n = ${draft.copy.number}`] }, [
      mender.target,
    ]);
  }

  private async outcomeOf(mender: Mender): Promise<Outcome> {
    const { draft } = this;
    const read = (select: Statement): Promise<(string | null)[][]> => collect(draft.scratch.query(select));
    const { target, check } = mender;
    const isOwn = predicate`list_contains(${draft.rulesOf(target)}, ${this.menders.indexOf(mender)})`;
    const [[changed] = []] = await read(
      draft.select({ columns: [ROW_COUNT], where: and(draft.isChanged(target), isOwn) }, [target]),
    );
    if (onlyGuesses(check)) return { mender, changed: Number(changed), left: {} };

    const reasons = this.reasonsOf(mender);
    const cases = REASONS.map((name, index) => sql`when ${reasons[name]} then ${index}`);
    const reason = sql`case ${joined(cases, sql` `)} end`;
    const counts = await read(
      await this.failing(mender, { columns: [reason, ROW_COUNT], groupBy: [reason], orderBy: [reason] }),
    );
    const left = Object.fromEntries(
      counts.map(([index, count]) => [REASONS[Number(index)] as Reason, Number(count)] as const),
    );
    return { mender, changed: Number(changed), left };
  }
}
