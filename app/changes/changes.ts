import type { Decision } from '../approvals/items.ts';
import type { Caller } from '../contract/auth.ts';
import type { HeldChangeSet, HeldChangeSetSummary, RowEdit, SiteRead } from '../contract/changes.ts';
import { AppError } from '../contract/errors.ts';
import type { Message } from '../contract/text.ts';
import type { Authority } from '../mux/types.ts';
import type { TaskOperation } from '../task-api/operation.ts';
import { ApiApplier, type ApiOutcome } from './appliers/api/api-applier.ts';
import { FileApplier } from './appliers/file/file-applier.ts';
import { PageApplier } from './appliers/page/page-applier.ts';
import { changeSetOperations } from './calls.ts';
import type { ChangeDeps } from './deps.ts';
import { Ledger } from './ledger.ts';
import { say } from './messages.ts';
import { Outbound } from './outbound.ts';
import { TaskAuthority } from './ruling/authority.ts';
import { Cards } from './ruling/cards.ts';
import { SetCoverage } from './ruling/coverage.ts';
import { Permissions } from './ruling/permissions.ts';
import { Reads } from './ruling/reads.ts';
import { Applying } from './sets/applying.ts';
import { approvalNews } from './sets/approved.ts';
import { Proposing } from './sets/proposing.ts';
import { RowStates } from './sets/row-states.ts';
import { RuleSets } from './sets/rule-sets.ts';
import { type AdWay, OPEN, Sets } from './sets/sets.ts';
import { SetViews, whyIrreversible } from './sets/views.ts';
import { shortId } from './text.ts';

/** All that the rest of the server does with approvals, change sets and the ledger. Whatever takes a caller checks their rights. */
export class Changes {
  readonly ledger: Ledger;
  readonly reads: Reads;
  readonly outbound: Outbound;
  readonly permissions: Permissions;
  readonly ruleSets: RuleSets;
  readonly operations: TaskOperation[];
  readonly cards: Cards;
  readonly sets: Sets;
  private readonly states: RowStates;
  private readonly views: SetViews;
  private readonly proposing: Proposing;
  private readonly applying: Applying;
  private readonly appliers: { taskEnded(taskId: string): void }[];
  private readonly files: FileApplier;
  private readonly apis: ApiApplier;
  private readonly coverage: SetCoverage;

  constructor(private readonly deps: ChangeDeps) {
    const ledger = (this.ledger = new Ledger(deps));
    const sets = (this.sets = new Sets(deps));
    const cards = (this.cards = new Cards(deps, sets));
    const permissions = (this.permissions = new Permissions(deps, sets));
    const states = (this.states = new RowStates(sets, ledger, permissions));
    const views = (this.views = new SetViews(deps, sets));
    const proposing = (this.proposing = new Proposing(deps, sets, views));
    const applying = (this.applying = new Applying(deps, sets, views, proposing));
    this.ruleSets = new RuleSets(deps, sets, views, applying, permissions);
    const files = (this.files = new FileApplier(deps, sets, states));
    const pages = new PageApplier(deps, sets, states, ledger);
    const apis = (this.apis = new ApiApplier(deps, sets, states));
    this.appliers = [files, pages, apis];
    this.coverage = new SetCoverage(sets, [files, pages], deps.sightings);
    this.reads = new Reads(deps);
    this.outbound = new Outbound(deps, cards, ledger);
    this.operations = changeSetOperations({ ...deps, sets, states, views, proposing, applying, pages, files, apis });
    deps.approvals.onDecided('changes', ({ id }, decision) => ({ said: this.decided(id, decision) }));
    deps.database.transaction(() => files.giveUpOnAttached(say.serverStopped()))();
  }

  /** With `asksAlways`, a write outside a change set gets a card even in a trusted store. */
  authorityFor(taskId: string, { asksAlways = false } = {}): Authority {
    const { cards, coverage, ledger, reads } = this;
    return new TaskAuthority({ ...this.deps, cards, coverage, ledger, reads }, taskId, asksAlways);
  }

  /** How a task last changed the marketplace's ads in the browser, with the rows that it read back. */
  lastAdWay(storeId: string, marketplace: string): AdWay | undefined {
    const [set] = this.sets.select(
      `WHERE storeId = ? AND marketplace = ? AND rule IS NULL AND EXISTS (
         SELECT 1 FROM change_rows WHERE setId = change_sets.id AND status = 'verified' AND field IN ('bid', 'budget')
           AND (page NOT NULL OR script NOT NULL))
       ORDER BY seq DESC LIMIT 1`,
      storeId,
      marketplace,
    );
    return set && { site: set.site, account: set.account, script: set.script, rows: this.sets.rows(set, 'verified') };
  }

  /** The numbers of the rows that an undo would put back. */
  undoable(caller: Caller, id: string): number[] {
    return this.views.toUndo(this.sets.get(id, caller)).flatMap((row) => (whyIrreversible(row) ? [] : row.n));
  }

  /** Call once the task's ending is stored. */
  taskEnded(taskId: string): void {
    const { sets, deps } = this;
    const { kind, job, status, reason } = deps.records.get(taskId);
    const isCutOff = status === 'failed' && reason === 'interrupted';
    for (const applier of this.appliers) applier.taskEnded(taskId);
    deps.database.transaction(() => {
      if (reason === 'worker_lost') this.files.giveUpOnAttached(say.workerLost(), taskId);
      else if (!isCutOff) this.states.disarm(taskId);
      this.states.taskEnded(taskId);
      const isScript = (kind === 'script' || kind === 'routine') && !job.applies && status !== 'stopped';
      for (const set of isScript ? sets.heldBy(taskId) : []) {
        // A script that only proposes may have been answered before it ended, and none can wait for a sign-in or a store.
        const { stop } = this.views.summary(set);
        const goesOn = stop ? stop.reason !== 'save_failed' : status === 'done' || isCutOff;
        if (goesOn && set.proposedIn === taskId && sets.has(set, 'approved')) this.applying.applyLater(set.id);
      }
      // A task that could not wait for its rows to go live leaves that to one that can.
      for (const set of job.applies || status === 'stopped' ? [] : sets.heldBy(taskId))
        if (!sets.has(set, 'approved') && this.apis.awaitsRowsOf(set)) this.applying.applyLater(set.id);
    })();
  }

  /** For the task that is there to apply the set. `byAgent` if nothing says how a script could. */
  toApply(id: string, taskId: string): HeldChangeSetSummary & { hasScript: boolean; byAgent: boolean } {
    const found = this.sets.get(id);
    const set = found.decision === 'approved' ? this.applying.hold(found, taskId) : found;
    const open = this.sets.rows(set, ...OPEN);
    const byAgent = !set.script && !set.steps && open.some(({ page, foundAt }) => !page && !foundAt);
    return { ...this.views.summary(set), hasScript: set.script !== null, byAgent };
  }

  /** For that task too: applies the rows that the store's official APIs cover. */
  applyByApi(id: string, signal: AbortSignal): Promise<ApiOutcome> {
    return this.apis.apply(this.sets.get(id), { signal });
  }

  /** What stands between the task and `done`. */
  unfinished(taskId: string): Message[] {
    return this.sets.heldBy(taskId).flatMap((set) => {
      const { approved, sent = 0, unknown = 0, failed } = this.sets.counts(set);
      const states = [
        approved && say.notApplied({ approved }),
        sent + unknown && say.notReadBack({ sent: sent + unknown }),
        failed && say.rowsFailed({ failed }),
      ];
      const open = states.flatMap((state) => state || []);
      return open.length ? say.unfinished({ id: shortId(set.id), open, title: set.title }) : [];
    });
  }

  async markAsRead(caller: Caller, cardId: string): Promise<SiteRead> {
    const { approvals } = this.deps;
    const { action } = this.cards.get(caller, cardId);
    const read = this.reads.addFromCard(action.request, caller.name);
    const item = approvals.items.openAbout({ type: 'card', id: cardId });
    if (item) await approvals.decide(caller, item.id, 'approved');
    return read;
  }

  list(
    caller: Caller,
    filter: { store?: string; task?: string; before?: string; limit: number },
  ): HeldChangeSetSummary[] {
    const { sets } = this;
    const mine = filter.store
      ? [this.deps.stores.resolve(caller, filter.store).id]
      : caller.role === 'admin'
        ? null
        : caller.stores;
    const values = {
      stores: mine && JSON.stringify(mine),
      task: filter.task ?? '',
      before: filter.before ? sets.get(filter.before, caller).seq : Number.MAX_SAFE_INTEGER,
      limit: filter.limit,
    };
    const clause = `WHERE (:stores IS NULL OR storeId IN (SELECT value FROM json_each(:stores)))
      AND 1 IN (instr(taskId, :task), instr(proposedIn, :task)) AND seq < :before ORDER BY seq DESC LIMIT :limit`;
    return sets.select(clause, values).map((set) => this.views.summary(set));
  }

  get(caller: Caller, id: string): HeldChangeSet {
    return this.views.whole(this.sets.get(id, caller));
  }

  edit(caller: Caller, id: string, rows: RowEdit[]): HeldChangeSet {
    this.proposing.edit(caller, this.sets.get(id, caller), rows);
    return this.get(caller, id);
  }

  async apply(caller: Caller, id: string): Promise<HeldChangeSet> {
    await this.applying.applyRest(caller, this.sets.get(id, caller));
    return this.get(caller, id);
  }

  async undo(caller: Caller, id: string, rows?: number[]): Promise<HeldChangeSet> {
    return this.views.whole(await this.applying.undo(caller, this.sets.get(id, caller), rows));
  }

  async retry(caller: Caller, id: string): Promise<HeldChangeSet> {
    return this.views.whole(await this.applying.retry(caller, this.sets.get(id, caller)));
  }

  /** Gives what to tell the agent. */
  private decided(id: string, decision: Decision): string {
    const set = this.sets.get(id);
    const { proposed = 0 } = this.sets.counts(set);
    if (decision === 'approved' && !proposed) throw new AppError('invalid', say.allDropped());
    this.sets.decided(set, decision);
    if (decision !== 'approved') return `The operator did not approve change set ${id}. Make none of its changes.`;
    if (this.deps.records.facts(set.taskId).ended) this.applying.applyLater(id);
    return approvalNews(id, this.sets.rows(set));
  }
}
