import { marketplaceOf } from '../analysis/marketplaces.ts';
import type { Action, Autonomy, SiteRequest } from '../contract/actions.ts';
import type { Authority, Ruling } from '../mux/types.ts';
import type { TakePicture } from './cards.ts';
import type { TaskFacts } from './desk.ts';
import { isFigure } from './fields.ts';
import { type Candidate, type Match, matchRequest, objectionTo, wrongValue } from './matching.ts';
import { autonomyOf, durably, type Parts } from './parts.ts';
import { oneLine, valuesOf } from './text.ts';
import { canonical } from './values.ts';
import { misplaced } from './witness.ts';

/** Input that was allowed, and covers the requests that follow it. */
interface Cover {
  approvedBy: string | null;
  /** The rows of a generated upload. */
  rows?: Candidate[];
  /** For the click that submits attached files. */
  submits?: boolean;
}

function refusal(action: Action, why: string): Ruling {
  return { refuse: `${oneLine(action.summary)} was not done. ${why}` };
}

function filesOf({ files }: Action): string {
  return files.map(({ sha256 }) => sha256).join();
}

function holds({ values }: Action, { set, row }: Candidate): boolean {
  const { currency } = marketplaceOf(set.marketplace);
  return values.some(({ value }) => canonical(row.field, value, currency) === row.after);
}

function mentions({ values }: Action, { row }: Candidate): boolean {
  return values.some(({ value }) => ` ${value} `.includes(` ${row.id} `));
}

/** Decides one task's actions: by its autonomy, then its change sets, then its cards. */
export class TaskAuthority implements Authority {
  private readonly covers = new Map<string, Cover>();
  /** By field, what has been entered in the page and not sent. */
  private readonly typed = new Map<string, string>();
  private page = '';
  /** Files that were allowed to be attached, until a request has followed their submit. */
  private attached: (Cover & { files: string }) | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly taskId: string,
  ) {}

  decide(action: Action, picture: TakePicture): Ruling {
    const task = this.parts.desk().facts(this.taskId);
    const level = autonomyOf(this.parts, task);
    if (level === 'read-only') {
      return refusal(
        action,
        'This task is read-only: it may read, search and filter. Report what you would change instead.',
      );
    }
    if (action.page !== this.page) this.typed.clear();
    this.page = action.page;
    const candidates = this.candidates();
    const ask = (note: string | null): Ruling => this.ask(task, level, action, candidates, note, picture);
    return durably(this.parts.database, () => {
      const denial = this.parts.cards.denial(task, action);
      if (denial) return { refuse: denial };
      if (action.request) return this.onRequest(task, action, action.request, candidates, ask);
      return action.kind === 'edit'
        ? this.onEdit(level, action, candidates, ask)
        : this.onInput(action, candidates, ask);
    });
  }

  private candidates(): Candidate[] {
    const { sets, witness } = this.parts;
    return sets
      .heldBy(this.taskId)
      .flatMap((set) => sets.rows(set).map((row) => ({ set, row, proof: witness.proofOf({ set, row }) })));
  }

  private onEdit(level: Autonomy, action: Action, candidates: Candidate[], ask: (note: null) => Ruling): Ruling {
    const field = action.values.at(-1);
    const ready = candidates.filter(({ proof }) => proof);
    const fitting = ready.filter((each) => holds({ ...action, values: action.values.slice(-1) }, each));
    const isOfSet = fitting.length > 0 || (ready.length > 0 && field?.value === '');
    const ruling = level === 'cautious' && !isOfSet ? ask(null) : 'allow';
    if (ruling !== 'allow' || !field) return ruling;
    const named = fitting.filter((each) => mentions(action, each));
    this.parts.sets.arm(named.length ? named : fitting);
    // Text that comes key by key shows only as single characters, which turn up in any request.
    if (field.value.length > 1) this.typed.set(`${action.summary} ${action.values.at(-2)?.value}`, field.value);
    return ruling;
  }

  private onInput(action: Action, candidates: Candidate[], ask: (note: string | null) => Ruling): Ruling {
    const files = filesOf(action);
    const isAttaching = files !== '' && action.summary.startsWith('Upload ');
    const submitsFiles = files === this.attached?.files && action.canDefer && !this.typed.size;
    const sheet = this.parts.witness.sheet(this.taskId, files);
    const inSheet = new Set(sheet?.numbers);
    const rows = candidates.filter(({ set, row }) => set.id === sheet?.setId && inSheet.has(row.n));
    if (sheet && (isAttaching || action.canDefer)) {
      const isOnItsWay = submitsFiles && rows.every(({ row }) => row.status === 'sent');
      const problem = this.placeProblem(action, rows) ?? (isOnItsWay ? undefined : rows.map(objectionTo).find(Boolean));
      if (problem) return refusal(action, problem);
      this.parts.sets.arm(rows.filter(({ proof }) => proof));
      if (isAttaching) this.attached = { files, rows, approvedBy: rows[0]?.set.decidedBy ?? null };
    }
    if (this.attached && (submitsFiles || (sheet && isAttaching))) {
      this.covers.set(action.key, { ...this.attached, submits: submitsFiles });
      return 'allow';
    }
    const open = candidates.filter(({ row }) => row.status === 'approved');
    if (files || !action.canDefer || !open.length) {
      const ruling = ask(
        isAttaching && open.length ? 'It is not the file that changes_file() made of the approved rows.' : null,
      );
      const cover = this.covers.get(action.key);
      if (ruling === 'allow' && isAttaching && cover) this.attached = { ...cover, files };
      return ruling;
    }
    const named = open.filter((each) => mentions(action, each));
    const entered = [...this.typed.values()].at(-1);
    const isWrong = entered !== undefined && named.every((each) => isFigure(each.row.field) && !holds(action, each));
    const problem =
      this.placeProblem(action, named) ?? (named[0] && isWrong ? wrongValue(named[0], entered) : undefined);
    return problem ? refusal(action, problem) : 'defer';
  }

  private onRequest(
    task: TaskFacts,
    action: Action,
    request: SiteRequest,
    candidates: Candidate[],
    ask: (note: string | null) => Ruling,
  ): Ruling {
    const cover = this.covers.get(action.follows ?? '');
    const match: Match | undefined =
      candidates.length && request.url.startsWith('http')
        ? matchRequest(request, candidates, [...this.typed.values()])
        : undefined;
    if (match && 'contradiction' in match && !cover?.rows) return refusal(action, match.contradiction);
    const inSheet = new Set(cover?.rows?.map(({ row }) => `${row.setId} ${row.n}`));
    const uploaded = candidates.filter(({ row }) => row.status === 'approved' && inSheet.has(`${row.setId} ${row.n}`));
    const rows = match && 'rows' in match ? match.rows : uploaded;
    const problem = this.placeProblem(action, rows);
    if (problem) return refusal(action, problem);
    const byScript = action.scripted && rows.length > 0;
    if (cover) {
      if (!rows.length) this.parts.ledger.recordAction(task, action, cover.approvedBy);
      if (cover.submits) this.attached = undefined;
    } else if (!rows.length || byScript) {
      const note = byScript
        ? 'A script sent it, and not the page.'
        : match && 'unmatched' in match
          ? match.unmatched
          : null;
      const ruling = ask(candidates.some(({ row }) => row.status === 'approved') ? note : null);
      if (ruling !== 'allow') return ruling;
    }
    for (const each of rows) {
      const seen = each.proof ? `. ${each.proof.source} showed ${each.row.before ?? 'no such entry'}` : '';
      this.parts.sets.record(each, 'sent', `${request.endpoint} with ${oneLine(valuesOf(action).join('; '))}${seen}`);
      this.parts.witness.written(each);
    }
    if (rows.length) this.parts.sets.disarm(this.taskId);
    this.typed.clear();
    return 'allow';
  }

  private placeProblem({ page, account, marketplace }: Action, rows: Candidate[]): string | undefined {
    return [...new Set(rows.map(({ set }) => set))]
      .map((set) => misplaced(set, { url: page, account, marketplace }) ?? this.parts.witness.misplacedSince(set))
      .find(Boolean);
  }

  /** While a change set is under way, what it does not cover needs a person even in a trusted store. */
  private ask(
    task: TaskFacts,
    level: Autonomy,
    action: Action,
    candidates: Candidate[],
    note: string | null,
    picture: TakePicture,
  ): Ruling {
    const { cards } = this.parts;
    const isFree = level === 'trusted' && !candidates.some(({ row }) => /^(proposed|approved|sent)$/.test(row.status));
    const approvedBy = cards.use(task, action) ?? (isFree ? null : undefined);
    if (approvedBy === undefined) return { refuse: cards.ask(task, action, note, picture) };
    if (action.kind === 'consequential') this.parts.ledger.recordAction(task, action, approvedBy);
    if (action.kind === 'consequential' && !action.request) this.covers.set(action.key, { approvedBy });
    return 'allow';
  }
}
