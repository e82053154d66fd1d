import Papa from 'papaparse';
import type { Action } from '../contract/actions.ts';
import type { Caller } from '../contract/auth.ts';
import { changedFieldName } from '../contract/change-messages.ts';
import { type HeldLedgerEntry, LedgerEntry, type LedgerFilter } from '../contract/changes.ts';
import { pack, unpack, wordsIn } from '../contract/stored-text.ts';
import {
  clauses,
  defineMessages,
  type Message,
  type Reader,
  shown,
  shownWithin,
  statements,
  type Text,
} from '../contract/text.ts';
import { insertRows } from '../storage/database.ts';
import type { TaskFacts } from '../task-records/row.ts';
import type { ChangeDeps } from './deps.ts';
import { say } from './messages.ts';
import { factsOf, firstOf, headlineOf, lineOf, valuesOf } from './text.ts';

type OfRow = 'editedBy' | 'changeSet' | 'entity' | 'entityId';
type NewEntry = Omit<HeldLedgerEntry, 'seq' | 'at' | 'card' | OfRow> & (Cover | Pick<LedgerEntry, OfRow>);

/** Who approved an action, and on which card. Both are null where the store's autonomy allowed it. */
export type Cover = Pick<LedgerEntry, 'approvedBy' | 'card'>;

const COLUMNS = LedgerEntry.keyof().options;
const VALUES_KEPT = 50;
const EXPORT_PAGE = 1000;

/** A seller's copy of the ledger has these columns. A program's has every field, under its own name. */
const HEADINGS = defineMessages('ledger.heading', {
  at: ['Time (UTC)', '时间（UTC）'],
  event: ['Outcome', '结果'],
  storeName: ['Store', '店铺'],
  summary: ['What', '对象'],
  entityId: ['Its number on the site', '网站上的编号'],
  field: ['Field', '字段'],
  before: ['Before', '修改前'],
  after: ['After', '修改后'],
  askedBy: ['Asked by', '发起人'],
  editedBy: ['Edited by', '修改人'],
  approvedBy: ['Approved by', '审批人'],
  site: ['Site', '网站'],
  account: ['Account', '账号'],
  marketplace: ['Marketplace', '站点'],
  evidence: ['Evidence', '依据'],
}) satisfies Partial<Record<keyof LedgerEntry, () => Message>>;

const EVENTS = defineMessages('ledger.event', {
  allowed: ['Allowed', '已放行'],
  sent: ['Sent', '已发送'],
  verified: ['Verified', '已核实'],
  failed: ['Failed', '失败'],
  unknown: ['Unknown', '未知'],
  conflict: ['Conflict', '有冲突'],
});

/** The record of writes. The database refuses to change or remove an entry. */
export class Ledger {
  constructor(private readonly deps: Pick<ChangeDeps, 'database' | 'stores' | 'feed'>) {}

  append(entry: NewEntry): void {
    const packed = { summary: pack(entry.summary), evidence: pack(entry.evidence) };
    insertRows(this.deps.database, 'ledger', [{ ...entry, ...packed, at: new Date().toISOString() }]);
  }

  /** For a write outside any change set. `outcome` is for one that the server sent itself. */
  recordAction(
    { id, storeId, startedBy }: TaskFacts,
    action: Action,
    cover: Cover,
    outcome?: Pick<LedgerEntry, 'event'> & { evidence?: Text },
  ): void {
    const { request, page, account, marketplace, deed } = action;
    const [change] = deed.changes.length === 1 ? deed.changes : [];
    const values = firstOf(valuesOf(action), VALUES_KEPT).map(lineOf);
    const sent = values.length
      ? say.labelled({ label: say.onPage({ page }), text: clauses(values) })
      : say.onPage({ page });
    this.append({
      event: outcome?.event ?? (request ? 'sent' : 'allowed'),
      storeId,
      storeName: this.deps.stores.find(storeId ?? '')?.name ?? null,
      task: id,
      askedBy: startedBy,
      ...cover,
      site: /^\w+:\/\/[^/?#]*/.exec(request?.url ?? page)?.[0] ?? '',
      account,
      marketplace,
      summary: headlineOf(action),
      field: change?.name ?? null,
      before: change ? shown(lineOf(change.before)) : null,
      after: change ? shown(lineOf(change.after)) : null,
      evidence: outcome?.evidence ?? statements([...factsOf(deed).map(lineOf), sent]),
    });
    this.deps.feed.publish({ topic: 'changes', storeId, taskId: id });
  }

  list(caller: Caller, filter: LedgerFilter & { before?: number; limit: number }): HeldLedgerEntry[] {
    const { task, changeSet, event, search, from, to, before, limit } = filter;
    const store = filter.store && this.deps.stores.resolve(caller, filter.store).id;
    const conditions = [
      caller.role !== 'admin' && 'storeId IN (SELECT value FROM json_each(:stores))',
      store && 'storeId = :store',
      task && 'instr(task, :task) = 1',
      changeSet && (changeSet === 'none' ? 'changeSet IS NULL' : 'instr(changeSet, :changeSet) = 1'),
      event && 'event = :event',
      search &&
        `instr(lower(concat_ws(' ', ${wordsIn('summary')}, entityId, askedBy, approvedBy, editedBy, ${wordsIn('evidence')})), lower(:search))`,
      from && 'at >= :from',
      to && "at <= :to || '~'",
      before !== undefined && 'seq < :before',
    ];
    const values = { stores: JSON.stringify(caller.stores), store, task, changeSet, event, search, from, to, before };
    return this.deps.database
      .prepare<object, LedgerEntry>(
        `SELECT * FROM ledger WHERE ${conditions.filter(Boolean).join(' AND ') || 1} ORDER BY seq DESC LIMIT :limit`,
      )
      .all({ ...values, limit })
      .map((entry) => ({ ...entry, summary: unpack(entry.summary), evidence: unpack(entry.evidence) }));
  }

  /** A bad filter is refused before the first line. */
  csv(caller: Caller, filter: LedgerFilter, reader: Reader): Iterable<string> {
    const pageBefore = (before?: number): HeldLedgerEntry[] =>
      this.list(caller, { ...filter, before, limit: EXPORT_PAGE });
    const columns = reader === 'program' ? COLUMNS : Object.keys(HEADINGS);
    const headings = reader === 'program' ? COLUMNS : Object.values(HEADINGS).map((heading) => heading().for(reader));
    const cellsOf = (entry: HeldLedgerEntry): unknown =>
      shownWithin(
        reader === 'program'
          ? entry
          : { ...entry, event: EVENTS[entry.event](), field: entry.field && changedFieldName(entry.field) },
        reader,
      );
    function* linesFrom(first: HeldLedgerEntry[]): Generator<string> {
      yield `\uFEFF${headings.join()}\r\n`;
      for (let entries = first; entries.length; entries = pageBefore(entries.at(-1)?.seq)) {
        yield `${Papa.unparse(entries.map(cellsOf), { columns, header: false, escapeFormulae: /^[=+\-@\t\r]/ })}\r\n`;
      }
    }
    return linesFrom(pageBefore());
  }
}
