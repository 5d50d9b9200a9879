import { canonical } from '../../fields/field-sql.js';
import type { SelectedColumn } from '../../metrics/row-set.js';
import type { Row } from '../../sources/source.js';
import { MASK_MARK, type Mask } from '../../support/mask.js';
import { shortened } from '../../support/wording.js';

const LONGEST_SHOWN = 200;
/** The label of rows whose field is missing. */
export const NO_LABEL = '(missing)';

/** The mask that ends a key or label which had to be shortened. */
export function maskOfShortened(text: string): string | undefined {
  const last = text.slice(text.lastIndexOf(' ') + 1);
  return last.startsWith(MASK_MARK) && (text.length > LONGEST_SHOWN || text.includes('␀')) ? last : undefined;
}

/** Turns what a source returned into what may be stored, shown or sent. */
export class CellReader {
  constructor(
    private readonly zone: string,
    private readonly mask: Mask,
  ) {}

  shown(columns: SelectedColumn[], row: Row): Row {
    return columns.map(({ type, sensitive, isShown }, index) => {
      const value = canonical(row[index] ?? null, type, this.zone);
      return value !== null && sensitive && !isShown ? this.mask(value) : value;
    });
  }

  /** For copies of data rows: as the source printed them. */
  whole(columns: SelectedColumn[], row: Row, reveal: boolean): Row {
    return reveal || !columns.some(({ sensitive }) => sensitive)
      ? row
      : row.map((value, index) =>
          columns[index]?.sensitive ? (this.shown([columns[index]], [value])[0] ?? null) : value,
        );
  }

  /** For values that are only looked at. */
  brief(columns: SelectedColumn[], row: Row): Row {
    return this.shown(columns, row).map((value) => value && shortened(value.replaceAll('\0', '␀'), LONGEST_SHOWN));
  }

  /** What the ledger knows a row by: its key as JSON, or null if it has none. */
  key(columns: SelectedColumn[], row: Row): string | null {
    if (row.every((value) => !value?.trim())) return null;
    return JSON.stringify(this.shown(columns, row).map((value) => value && this.bounded(value)));
  }

  /** Different groups get different labels: a value that could be mistaken for something else is quoted. */
  label(columns: SelectedColumn[], row: Row): string | null {
    if (!columns.length) return null;
    const parts = this.shown(columns, row).map((value) => {
      if (value === null) return NO_LABEL;
      const text =
        value === NO_LABEL || /^"|\p{Cc}/u.test(value) || (columns.length > 1 && value.includes(', '))
          ? JSON.stringify(value)
          : value;
      return this.bounded(text);
    });
    return parts.join(', ');
  }

  /** Short enough for an index, and still different for different text. */
  private bounded(text: string): string {
    return text.length > LONGEST_SHOWN || text.includes('\0')
      ? `${shortened(text, LONGEST_SHOWN).replaceAll('\0', '␀')} ${this.mask(text)}`
      : text;
  }
}
