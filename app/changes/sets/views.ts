import { unpack, unpackJson } from '../../contract/stored-text.ts';
import type { Message, Text } from '../../contract/text.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { decimalsOf, exact, sum } from '../../marketplaces/money.ts';
import type { InboxRequest } from '../../approvals/items.ts';
import {
  type ApplyStop,
  editOf,
  type HeldChangeSet,
  type HeldChangeSetSummary,
  type PassedLimit,
} from '../../contract/changes.ts';
import { groupBy } from '../../platform/group-by.ts';
import { say } from '../messages.ts';
import { connectedLabels } from './connected.ts';
import { isFigure, kindOf } from './fields.ts';
import { dailyLimits, rowLimits, warningOf } from './limits.ts';
import type { ChangeDeps } from '../deps.ts';
import { subjectOf } from './proposal.ts';
import { describeRow, type Sets, type StoredRow, type StoredSet } from './sets.ts';
import { firstOf, shortId, verbatim } from '../text.ts';

const ROWS_IN_TEXT = 10;

function warned(passed: PassedLimit[]): Pick<HeldChangeSet, 'passed' | 'warnings'> {
  return { passed, warnings: passed.map(warningOf) };
}

export function whyIrreversible({ status, before, after, field, seen }: StoredRow): Message | undefined {
  if (status === 'failed') return say.notOurValue({ seen: seen ?? '' });
  if (before === null) return say.addedItem();
  return field === 'state' && after === 'archived' ? say.archivedItem() : undefined;
}

/** Change sets as people see them. */
export class SetViews {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'stores' | 'approvals'>,
    private readonly sets: Sets,
  ) {}

  summary(set: StoredSet): HeldChangeSetSummary {
    const { id, title, storeId, storeName, site, account, marketplace, decision } = set;
    const { askedBy, decidedBy, undoes, retries, rule, permission, createdAt } = set;
    const counts = this.sets.counts(set);
    const undos = this.sets.following(set, 'undoes');
    return {
      id,
      title,
      storeId,
      storeName,
      task: set.taskId,
      site,
      account,
      connectedAccounts: connectedLabels(set),
      marketplace,
      currency: marketplaceOf(marketplace).currency,
      status: decision === 'approved' && !counts.approved && !counts.sent ? 'finished' : (decision ?? 'proposed'),
      counts,
      undone: undos.reduce((total, undo) => total + (this.sets.counts(undo).verified ?? 0), 0),
      stop:
        set.stop && (counts.approved || counts.sent || counts.failed || counts.unknown)
          ? unpackJson<ApplyStop>(set.stop)
          : null,
      askedBy,
      decidedBy,
      undoes,
      retries,
      rule,
      permission,
      createdAt,
    };
  }

  whole(set: StoredSet): HeldChangeSet {
    const { sets, deps } = this;
    const summary = this.summary(set);
    const stored = sets.rows(set);
    const kept = stored.filter(({ status }) => status !== 'dropped');
    const totals = [...groupBy(kept, ({ field }) => field)].map(([field, rows]) => {
      const decimals = kindOf(field) === 'money' ? decimalsOf(summary.currency) : 0;
      const total = (side: 'before' | 'after'): string | null =>
        isFigure(field) ? sum(rows, (row) => exact(row[side] ?? 0)).toFixed(decimals) : null;
      return { field, rows: rows.length, before: total('before'), after: total('after') };
    });
    const limits = deps.stores.find(set.storeId)?.changeLimits ?? {};
    const [passedBy, undone] = [rowLimits(limits, sets, set, stored), this.undoneFields(set)];
    const rows = stored.map((row) => {
      const { setId: _set, sentAt: _sent, armed: _armed, foundAt: _at, foundAs: _as, ...shown } = row;
      return { ...shown, reason: unpack(row.reason), ...warned(passedBy(row)), undone: undone.has(subjectOf(row)) };
    });
    const subject = { type: 'changes', id: set.id } as const;
    return {
      ...summary,
      approval: deps.approvals.items.openAbout(subject)?.id ?? null,
      edits: deps.approvals.items.editsOf(subject).map(({ editedBy, at }) => ({ by: editedBy, at })),
      rows,
      totals,
      ...warned(dailyLimits(limits, sets, set)(kept)),
      irreversible: unpackJson(set.irreversible),
      undoneBy: this.undoOf(set),
      retriedBy: this.retryOf(set),
    };
  }

  /** The `subjectOf` each row that an undo has put back. */
  undoneFields(set: StoredSet): Set<string> {
    const undos = this.sets.following(set, 'undoes');
    return new Set(undos.flatMap((undo) => this.sets.rows(undo, 'verified')).map(subjectOf));
  }

  /** The rows that may have changed the site, and have not been put back. */
  toUndo(set: StoredSet): StoredRow[] {
    const undone = this.undoneFields(set);
    return this.sets
      .rows(set, 'verified', 'unknown', 'failed')
      .filter((row) => (row.status !== 'failed' || row.seen !== (row.before ?? '')) && !undone.has(subjectOf(row)));
  }

  retryOf(set: StoredSet): string | null {
    const retries = this.sets.following(set, 'retries');
    return retries.find(({ decision }) => !decision || decision === 'approved')?.id ?? null;
  }

  private undoOf(set: StoredSet): string | null {
    const undo = this.sets.following(set, 'undoes').at(-1);
    if (!undo) return null;
    const { proposed, approved, sent, verified: _restored, ...left } = this.sets.counts(undo);
    const isWhole = !Object.keys(left).length && this.toUndo(set).every(whyIrreversible);
    return proposed || approved || sent || isWhole ? undo.id : null;
  }
}

export function warningsIn({ rows, warnings }: HeldChangeSet): Text[] {
  return [...warnings, ...rows.flatMap((row) => row.warnings.map((warning) => say.inRow({ n: row.n, text: warning })))];
}

export function approvalOf(view: HeldChangeSet): InboxRequest {
  const { id, title, site, account, connectedAccounts, marketplace, currency, rows, irreversible } = view;
  const place = [new URL(site).host, account, `${marketplace} (${currency})`].filter(Boolean).join(', ');
  const edited = rows.flatMap((row) =>
    row.editedBy ? say.editedRow({ row: describeRow(row), edit: editOf(row) }) : [],
  );
  const others = rows.filter(({ editedBy }) => !editedBy).map(describeRow);
  const lines = [edited, others, warningsIn(view), irreversible].flatMap((part) => firstOf(part, ROWS_IN_TEXT));
  const connected = connectedAccounts.map((name) => say.throughConnection({ name }));
  const shown = verbatim([say.onPlace({ action: title, place }), ...connected, ...lines]);
  return {
    kind: 'approval',
    subject: { type: 'changes', id },
    text: say.setRequest({ shown, id: shortId(id) }),
  };
}
