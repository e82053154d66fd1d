import { hash, randomUUID } from 'node:crypto';
import { MAX_CHANGE_ROWS } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import type { Store } from '../../contract/stores.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { DAY_MS } from '../../platform/dates.ts';
import type { ChangeDeps } from '../deps.ts';
import { sayOfPermission } from '../messages.ts';
import type { Permissions, RuleVersion } from '../ruling/permissions.ts';
import { shortId } from '../text.ts';
import type { Applying } from './applying.ts';
import { connectedFor } from './connected.ts';
import { type NewRow, type ProposedRow, rowsOf, subjectOf } from './proposal.ts';
import type { NewSet, SetDraft, Sets, StoredSet } from './sets.ts';
import { approvalOf, type SetViews } from './views.ts';

interface ProposingRule extends RuleVersion {
  name: string;
  userId: string;
}

/** All that a rule would change now in one marketplace of a store. */
export interface RuleProposal extends Pick<StoredSet, 'marketplace' | 'site' | 'account' | 'script'> {
  rule: ProposingRule;
  store: Store;
  /** The most valuable first. */
  rows: ProposedRow[];
}

/** The ids of the sets that were made or kept, and how many rows each has. */
type RuleSetsMade = Record<'permitted' | 'waiting', { id: string; rowCount: number } | null>;

const SILENT_MS = 30 * DAY_MS;

/** A waiting set stands for as long as the same items would move the same way, from the same values. */
function fingerprintOf(rows: NewRow[]): string {
  const moves = rows.map((row) => [subjectOf(row), row.before, Number(row.after) > Number(row.before)].join());
  return hash('sha256', moves.sort().join('\n'));
}

/** Turns a rule's rows into change sets: one that its permission approves, and one that waits for a person. */
export class RuleSets {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'records' | 'approvals' | 'waits' | 'connections'>,
    private readonly sets: Sets,
    private readonly views: SetViews,
    private readonly applying: Applying,
    private readonly permissions: Permissions,
  ) {}

  /** Even in a trusted store, only a permission or a person approves a rule's row. `most` can only narrow the permission. */
  async propose(proposal: RuleProposal, most = Infinity): Promise<RuleSetsMade> {
    const { rule, store, marketplace } = proposal;
    const rows = this.rowsIn(proposal);
    this.permissions.judgeVolume(rule, { storeId: store.id, marketplace, rowCount: rows.length });
    const permitted = await this.permit(proposal, rows, most);
    const taken = new Set(permitted ? this.sets.rows(permitted).map(subjectOf) : []);
    const rest = rows.filter((row) => !taken.has(subjectOf(row)));
    const waiting = await this.ask(proposal, rest);
    return {
      permitted: permitted ? { id: permitted.id, rowCount: taken.size } : null,
      waiting: waiting ? { id: waiting.id, rowCount: rest.length } : null,
    };
  }

  /** For each row, whether `propose` would apply it with nobody asked. */
  arePermitted(proposal: RuleProposal): boolean[] {
    const rows = this.rowsIn(proposal);
    const covered = new Set(this.permissions.covered(proposal.rule, this.draftOf(proposal), rows));
    return rows.map((row) => covered.has(row));
  }

  /** Drops what the rule's permission approved and a task then failed to send, so that it is judged afresh. */
  dropLeftovers(ruleId: string, storeId: string): void {
    for (const set of this.sets.ofRule(ruleId, 'approved', storeId)) {
      if (!set.permission || !this.deps.records.facts(set.taskId).ended) continue;
      this.sets.dropUnsent(set);
      if (!this.sets.has(set, 'unknown', 'failed')) this.applying.clearFailure(set);
    }
  }

  /** Takes the rule's waiting sets out of the inbox. One that a person has edited is theirs, and stays. */
  withdrawWaiting(ruleId: string, storeId?: string, marketplace?: string): void {
    const { approvals, waits, database } = this.deps;
    database.transaction(() => {
      for (const { id, taskId } of this.untouched(ruleId, storeId, marketplace)) {
        approvals.withdraw(taskId, ({ subject }) => subject?.type === 'changes' && subject.id === id);
        waits.wake(taskId);
      }
    })();
  }

  private untouched(ruleId: string, storeId?: string, marketplace?: string): StoredSet[] {
    return this.sets
      .ofRule(ruleId, 'proposed', storeId)
      .filter((set) => set.marketplace === (marketplace ?? set.marketplace))
      .filter(({ id }) => !this.deps.approvals.items.editsOf({ type: 'changes', id }).length);
  }

  /** Whether the last set that the rule put to a person was lately withdrawn. */
  private wentUnanswered(ruleId: string, storeId: string, marketplace: string): boolean {
    const clause =
      'WHERE (rule, storeId, marketplace) = (?, ?, ?) AND permission IS NULL AND decision NOT NULL ORDER BY seq DESC LIMIT 1';
    const [last] = this.sets.select(clause, ruleId, storeId, marketplace);
    return last?.decision === 'withdrawn' && Date.now() - Date.parse(last.decidedAt!) < SILENT_MS;
  }

  private rowsIn({ rows, marketplace, site }: RuleProposal): NewRow[] {
    return rowsOf({ rows: rows.slice(0, MAX_CHANGE_ROWS) }, marketplaceOf(marketplace), site);
  }

  private draftOf({ store, marketplace, site }: RuleProposal): SetDraft {
    const unsaved = { id: '', seq: Number.MAX_SAFE_INTEGER, createdAt: new Date().toISOString(), decidedAt: null };
    return { ...unsaved, storeId: store.id, marketplace, site, undoes: null };
  }

  private async permit(proposal: RuleProposal, rows: NewRow[], most: number): Promise<StoredSet | undefined> {
    const { permissions, sets } = this;
    const coveredNow = (): NewRow[] => permissions.covered(proposal.rule, this.draftOf(proposal), rows).slice(0, most);
    if (!coveredNow().length) return undefined;
    return this.launch(proposal, rows, (set) => {
      // Making the task took a moment, in which the permission may have been withdrawn or used up.
      const [covered, permission] = [coveredNow(), permissions.inForce(proposal.rule)];
      if (!permission || !covered.length) throw new AppError('conflict', sayOfPermission.changedMeanwhile());
      const stored = sets.add({ ...set, permission: permission.id }, covered);
      const name = `${permission.grantedBy} (standing permission ${shortId(permission.id)})`;
      this.deps.approvals.grant(set.taskId, { type: 'changes', id: set.id }, { id: permission.grantedById, name });
      sets.decided(stored, 'approved');
    });
  }

  /** Chats hear of the first waiting set, and not of those that follow it unanswered. */
  private async ask(proposal: RuleProposal, rows: NewRow[]): Promise<StoredSet | undefined> {
    const place = [proposal.rule.id, proposal.store.id, proposal.marketplace] as const;
    const [earlier] = this.untouched(...place);
    const fingerprint = fingerprintOf(rows);
    if (earlier?.fingerprint === fingerprint) return earlier;
    if (!rows.length) {
      this.withdrawWaiting(...place);
      return undefined;
    }
    return this.launch(proposal, rows, (set) => {
      this.withdrawWaiting(...place);
      const view = this.views.whole(this.sets.add({ ...set, fingerprint }, rows));
      this.deps.approvals.ask(set.taskId, { ...approvalOf(view), isRepeat: this.wentUnanswered(...place) });
    });
  }

  private async launch(
    proposal: RuleProposal,
    rows: NewRow[],
    inTransaction: (set: NewSet) => void,
  ): Promise<StoredSet> {
    const { rule, store, marketplace, site, account, script } = proposal;
    const [id, by] = [randomUUID(), { id: rule.userId, name: `${rule.name} (rule)` }];
    const about = { id, title: rule.name, rule: rule.id, askedBy: by.name, storeId: store.id, storeName: store.name };
    const set = { ...about, site, account, marketplace, script, steps: this.sets.stepsFor(store.id, site) };
    const connected = connectedFor(this.deps.connections, set, rows);
    await this.applying.launch(by, set, (taskId) => inTransaction({ ...set, connected, taskId }));
    return this.sets.get(id);
  }
}
