import { hash, randomUUID } from 'node:crypto';
import type { Person } from '../../contract/auth.ts';
import type { RowEdit } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { shown, type Text } from '../../contract/text.ts';
import { findMarketplace, type Marketplace, marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { redactStrings } from '../../task-records/records.ts';
import type { ChangeDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { connectedFor } from './connected.ts';
import { type ShownPlace, showsMarketplace } from './place.ts';
import { allOrNone, checkedAfter, type Proposal, rowsOf } from './proposal.ts';
import type { Sets, StoredRow, StoredSet } from './sets.ts';
import { approvalOf, type SetViews, warningsIn } from './views.ts';

const MAX_WAITING = 20;

function marketplaceIn({ marketplace, rows }: Proposal, shown: string | null, accounts: string[]): Marketplace {
  const names = new Set([marketplace, ...rows.map((row) => row.marketplace)].filter((name) => name !== undefined));
  const implied = findMarketplace(shown ?? (accounts.length === 1 ? accounts.join() : ''), accounts);
  const [found = implied, another] = new Set([...names].map((name) => marketplaceOf(name, accounts)));
  if (!found || another) throw new AppError('invalid', say.oneMarketplace());
  if (shown !== null && showsMarketplace(shown, found.code) === false)
    throw new AppError('conflict', say.pageOfOther({ code: found.code, shown }));
  return found;
}

function originOf(address: string | null | undefined): string | undefined {
  return address?.startsWith('http') ? URL.parse(address)?.origin : undefined;
}

/** Stores what a task proposes, puts it before a person, and takes their edits. */
export class Proposing {
  constructor(
    private readonly deps: Pick<
      ChangeDeps,
      'database' | 'stores' | 'records' | 'approvals' | 'sightings' | 'mux' | 'connections'
    >,
    private readonly sets: Sets,
    private readonly views: SetViews,
  ) {}

  /** A read-only task only has its rows checked. */
  async propose(
    taskId: string,
    given: Proposal,
    recall: (words: string) => Text = (words) => words,
  ): Promise<StoredSet | undefined> {
    const { stores, database, records, connections } = this.deps;
    const store = stores.find(records.facts(taskId).storeId ?? '');
    if (!store) throw new AppError('invalid', say.needsStore());
    const proposal = redactStrings(given, records.redactorOf(records.get(taskId)));
    const { url, account, marketplace: shownAs } = await this.placeOf(taskId, store.id, proposal);
    const connected = connections.routes(store.id, url).map(({ place }) => place.marketplace);
    if (!url && !connected.length) throw new AppError('invalid', say.noSite());
    const marketplace = marketplaceIn(proposal, shownAs, [...new Set([...store.accounts, ...connected])]);
    const rows = rowsOf(proposal, marketplace, url);
    const site = url || connections.siteFor(store.id, marketplace.code, rows);
    if (!site) throw new AppError('invalid', say.noSite());
    const task = records.facts(taskId);
    if (task.ended || task.autonomy === 'read-only') return undefined;

    const changes = rows.map(({ entity, id, field, before, after }) => [entity, id, field, before, after]);
    const fingerprint = hash('sha256', JSON.stringify([site, account, marketplace.code, changes]));
    const earlier = this.repeated(store.id, taskId, fingerprint);
    if (earlier) return earlier;
    if (this.sets.heldBy(taskId).filter(({ decision }) => !decision).length >= MAX_WAITING)
      throw new AppError('rate_limited', say.tooManySets({ max: MAX_WAITING }));
    const id = randomUUID();
    const title = proposal.title === undefined ? say.changeCount({ count: rows.length }) : recall(proposal.title);
    const about = { id, title, storeId: store.id, storeName: store.name, taskId, askedBy: task.startedBy, fingerprint };
    const set = { ...about, site, account, marketplace: marketplace.code, shownAs, script: proposal.apply };
    const later = { steps: this.sets.stepsFor(store.id, site), connected: connectedFor(connections, set, rows) };
    const worded = rows.map((row) => ({ ...row, reason: recall(shown(row.reason)) }));
    database.transaction(() => {
      if (proposal.replaces) this.withdraw(taskId, proposal.replaces);
      this.submit(this.sets.add({ ...set, ...later }, worded));
    })();
    return this.sets.get(id);
  }

  /** A trusted store approves what is within its limits, and anything else goes to a person. */
  submit(set: StoredSet): void {
    const { records, approvals } = this.deps;
    const view = this.views.whole(set);
    const isTrusted = records.facts(set.taskId).autonomy === 'trusted';
    if (!isTrusted || warningsIn(view).length) return approvals.ask(set.taskId, approvalOf(view));
    approvals.grant(set.taskId, { type: 'changes', id: set.id });
    this.sets.decided(set, 'approved');
  }

  /** An edited value meets the marketplace's bounds like any other. After approval a row can only be dropped. */
  edit(by: Person, set: StoredSet, edits: RowEdit[]): void {
    const { sets, deps } = this;
    const rows = sets.rows(set);
    const edited = new Map<number, StoredRow>();
    const edit = ({ n, after, dropped }: RowEdit): void => {
      const row = edited.get(n) ?? (rows[n - 1] && { ...rows[n - 1]! });
      if (!row) throw new AppError('invalid', say.rowNumbers({ count: rows.length }));
      if (set.decision && (after !== undefined || !dropped || row.status !== 'approved'))
        throw new AppError('invalid', say.alreadyDecided({ decision: set.decision }));
      if (after !== undefined) row.after = checkedAfter(row, after, marketplaceOf(set.marketplace));
      if (dropped !== undefined) row.status = dropped ? 'dropped' : 'proposed';
      edited.set(n, row);
    };
    allOrNone(edits, ({ n }) => n, edit);
    const changed = rows.filter(({ n, after, status }) => {
      const now = edited.get(n);
      return now && (now.after !== after || now.status !== status);
    });
    if (!changed.length) return;
    deps.database.transaction(() => {
      for (const row of changed) {
        const { after, status } = edited.get(row.n)!;
        const proposedAfter = row.proposedAfter ?? (after === row.after ? null : row.after);
        // Whoever set a value stays its editor.
        const editedBy = after === row.after && proposedAfter !== null ? row.editedBy : by.name;
        sets.update({ set, row }, { after, status, proposedAfter, editedBy });
      }
      deps.approvals.revise({ type: 'changes', id: set.id }, approvalOf(this.views.whole(set)).text, by);
    })();
  }

  /**
   * The site's origin, with the account that the task's tab shows there, or else the one that the site showed last.
   * It is empty where nothing names one, as for rows that go by an API.
   */
  private async placeOf(taskId: string, storeId: string, proposal: Proposal): Promise<ShownPlace> {
    const { mux, sightings } = this.deps;
    const lease = mux.leaseOf(taskId);
    const open = originOf(lease.currentUrl);
    const named = [proposal.site, ...proposal.rows.map(({ page }) => page)].map(originOf).find(Boolean);
    const site = named ?? open;
    if (proposal.site ? !originOf(proposal.site) : !site && proposal.rows.some(({ page }) => page))
      throw new AppError('invalid', say.noSite());
    if (!site) return { url: '', account: null, marketplace: null };
    if (site === open) return { ...(await lease.read('function () {}')), url: site };
    return { url: site, account: sightings.accountsOf(storeId)[site]?.account ?? null, marketplace: null };
  }

  private withdraw(taskId: string, id: string): void {
    const { approvals } = this.deps;
    const item = approvals.items.about(taskId, { type: 'changes', id });
    if (!item || item.decision) throw new AppError('conflict', say.noneToReplace({ id }));
    approvals.withdraw(taskId, (open) => open.id === item.id);
  }

  /** The same rows again are the same set, for as long as that waits, has rows left, or was denied to this task. */
  private repeated(storeId: string, taskId: string, fingerprint: string): StoredSet | undefined {
    const { sets } = this;
    return sets
      .select('WHERE storeId = ? AND fingerprint = ? ORDER BY seq DESC LIMIT 1', storeId, fingerprint)
      .find((set) =>
        set.taskId === taskId
          ? set.decision === 'denied' || sets.has(set, 'proposed', 'approved', 'sent')
          : sets.has(set, 'proposed'),
      );
  }
}
