import { subjectOf } from '../changes/sets/proposal.ts';
import { WEEK_MS } from '../changes/sets/limits.ts';
import type { AdRow } from '../changes/sets/sets.ts';
import { DAY_MS, dayOf, shifted, startOfDay } from '../platform/dates.ts';

/** What a change set did, is to do or was refused, as it bears on a rule. */
export interface EarlierChange {
  /** The `subjectOf` its row. */
  subject: string;
  entity: string;
  id: string;
  at: number;
  /** Where the item may have changed: the first day that is wholly after that, in any time zone. */
  evidenceFrom?: string;
  /** Until then no rule proposes the same. */
  heldUntil: number;
  /** The rule whose waiting set has it, which that rule may replace. */
  replaceableBy?: string | null;
}

/** How long rules leave alone what a person refused or undid, and a keyword that was added. */
export const LONG_HOLD_MS = 30 * DAY_MS;
const FURTHEST_ZONE_MS = 14 * 3_600_000;

/** The hold and the start of evidence that follow from sending a row at that time. */
export function changeMade(row: Parameters<typeof subjectOf>[0], at: number): EarlierChange {
  const { entity, id, before } = row;
  const made = { subject: subjectOf(row), entity, id, at };
  if (before === null) return { ...made, heldUntil: at + LONG_HOLD_MS };
  return {
    ...made,
    heldUntil: startOfDay(at + DAY_MS) + WEEK_MS,
    evidenceFrom: shifted(dayOf(at + FURTHEST_ZONE_MS), 1),
  };
}

export function earlierChanges(rows: AdRow[]): EarlierChange[] {
  const edited = new Set(rows.flatMap(({ setId, editedBy }) => (editedBy ? setId : [])));
  return rows.flatMap((row): EarlierChange[] => {
    const { status, at, setId, rule, decision, editedBy, undoes } = row;
    const made = changeMade(row, at);
    const unmade = { ...made, evidenceFrom: undefined };
    if (status === 'proposed')
      return [{ ...unmade, heldUntil: Infinity, replaceableBy: edited.has(setId) ? null : rule }];
    if (status === 'approved') return [{ ...unmade, heldUntil: at + WEEK_MS }];
    if (status === 'dropped')
      return decision === 'denied' || editedBy ? [{ ...unmade, heldUntil: at + LONG_HOLD_MS }] : [];
    return [undoes ? { ...made, heldUntil: at + LONG_HOLD_MS } : made];
  });
}
