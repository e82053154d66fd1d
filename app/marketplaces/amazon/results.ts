import { filledOf, textOf } from '../../tables/grid.ts';
import type { ResultLayout } from '../platform.ts';

const WARNING = /warn|avert|avvis|advert|aviso|waarschuw|varning|ostrzeż|uyarı|警告/i;
/** A row that was skipped for its parent's error is typed as a warning, though it did not apply. */
const SKIPPED = /not processed|nicht verarbeitet|未处理/i;

/** A feed's processing report, and a bulk upload's error report. */
export const RESULTS: ResultLayout = {
  columns: {
    record: 'original record|original record number|original record #',
    sku: 'sku|item sku',
    code: 'error code',
    type: 'error type|category of error',
    message: 'error message',
  },
  listsOnlyFailures: true,
  isWarning: (type, codeAndMessage) => WARNING.test(type) && !SKIPPED.test(codeAndMessage),
  /** Its labels are translated, but its first two counts are always those processed and those successful. */
  summaryIn(rows) {
    const [processed, accepted] = rows.flatMap((row) => {
      const [label, count = '', ...rest] = filledOf(row).map(textOf);
      const isCount = label && !rest.length && /^\d{1,3}([., ]?\d{3})*$/.test(count) && row[0] === null;
      return isCount ? Number(count.replace(/\D/g, '')) : [];
    });
    return processed === undefined || accepted === undefined ? undefined : { processed, accepted };
  },
};
