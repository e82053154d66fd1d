import type { Command } from 'commander';
import {
  type ChangeSet,
  type ChangeSetSummary,
  editOf,
  outcomeOf,
  type LedgerEntry,
  type LedgerFilter,
} from '../../contract/changes.ts';
import type { SetEffect, Week } from '../../contract/effects.ts';
import { parseSubject } from '../../contract/subjects.ts';
import { shown } from '../../contract/text.ts';
import { api, stream } from '../connection.ts';
import { saveNew } from '../files.ts';
import { columns, print, printTable } from '../io.ts';
import { number, repeated } from '../options.ts';

/** A write outside any change set goes by its place in the ledger. */
const LONE_WRITE = /^w(\d+)$/;

function when(at: string): string {
  return new Date(at).toLocaleString('sv').slice(0, 16);
}

function countsOf({ counts, undone }: ChangeSetSummary): string {
  return Object.entries({ ...counts, verified: (counts.verified ?? 0) - undone, undone })
    .filter(([, count]) => count > 0)
    .map(([status, count]) => `${count} ${status}`)
    .join(', ');
}

function describe(set: ChangeSet): string {
  const { id, title, storeName, site, account, marketplace, currency, status, askedBy, decidedBy, totals } = set;
  const rows = set.rows.map((row) => [
    String(row.n),
    row.entity,
    row.id,
    row.label,
    row.field,
    row.before ?? '',
    row.bid ? `${row.after} at ${row.bid}` : row.after,
    row.status === 'conflict' || row.status === 'failed'
      ? `${row.status}: shows ${row.seen || 'nothing'}`
      : row.undone
        ? 'undone'
        : row.status,
    [...(row.editedBy ? [`(${shown(editOf(row))})`] : []), ...row.warnings, row.reason].join(' '),
  ]);
  return [
    `${id.slice(0, 8)}  ${title}`,
    [storeName, site, account, `${marketplace} (${currency})`].filter(Boolean).join(', '),
    ...set.connectedAccounts.map((name) => `Connected account: ${name}`),
    `${status}: ${countsOf(set)}. Asked by ${askedBy}${decidedBy ? `, decided by ${decidedBy}` : ''}.`,
    `${shown(outcomeOf(set))}\n`.trimStart(),
    `${columns(['#', 'Entity', 'Id', 'Name', 'Field', 'Before', 'After', 'Status', 'Reason'], rows, '')}\n`,
    ...totals.map(
      ({ field, rows, before, after }) => `${field}: ${rows} rows${before ? `, in all ${before} → ${after}` : ''}`,
    ),
    ...set.warnings,
    ...set.irreversible,
  ].join('\n');
}

function show(set: ChangeSet): void {
  const { approval } = set;
  const next = approval
    ? `To approve it: shopmux inbox approve ${approval.slice(0, 8)}`
    : `Its task: shopmux task show ${set.task.slice(0, 8)}`;
  print(set, `${describe(set)}\n${next}`);
}

function describeEffect({ id, currency, totals, rows, worse, caveat }: SetEffect): string {
  const step = (pair: SetEffect['rows'][number]['changed'], name: keyof Week): string =>
    pair ? `${pair.before[name].toFixed(2)} → ${pair.after[name].toFixed(2)}` : '';
  const line = ({ changed, comparable, verdict }: SetEffect['rows' | 'totals'][number]): string[] => [
    ...(['spend', 'sales', 'worth'] as const).map((name) => step(changed, name)),
    step(comparable, 'worth'),
    verdict.replaceAll('_', ' '),
  ];
  const table = [
    ...rows.map((row) => [String(row.n), row.label, ...line(row)]),
    ...totals.map((total) => ['', `${total.rows} together (${total.level})`, ...line(total)]),
  ];
  if (!rows.length) return 'None of its rows has been changed and read back.';
  return [
    ...totals.map(({ level, said, measure }) => `${level}: ${said}\nResult: ${measure}.`),
    `\nA week, before → after, in ${currency}:`,
    `${columns(['#', 'Name', 'Spend', 'Sales', 'Result', 'Similar, left alone', 'Verdict'], table, '')}\n`,
    caveat,
    ...(worse.length ? [`To undo those that got worse: shopmux changes undo ${id.slice(0, 8)} --worse`] : []),
  ].join('\n');
}

async function undoSet(id: string, { worse, row }: { worse?: boolean; row?: string[] }): Promise<void> {
  const named = row?.map((n) => number(n));
  const rows = worse ? [...(await api.getEffect({ id })).worse, ...(named ?? [])] : named;
  if (rows?.length === 0) throw new Error('No row that can be undone is shown to have got worse.');
  show(await api.undoChangeSet({ id, rows }));
}

async function loneWrite(id: string): Promise<LedgerEntry> {
  const seq = Number(LONE_WRITE.exec(id)?.[1]);
  const [entry] = await api.listLedger({ before: seq + 1, limit: 1 });
  if (entry?.seq === seq) return entry;
  throw new Error(`There is no write ${id}. \`shopmux changes list\` shows them.`);
}

async function list(options: { store?: string; limit: number }): Promise<void> {
  const [sets, writes] = await Promise.all([
    api.listChangeSets(options),
    api.listLedger({ ...options, changeSet: 'none' }),
  ]);
  const all = [
    ...sets.map((set) => ({ kind: 'set', ...set, at: set.createdAt, summary: `${set.title}: ${countsOf(set)}` })),
    ...writes.map((write) => ({ kind: 'write', id: `w${write.seq}`, ...write, status: write.event })),
  ]
    .sort((a, b) => b.at.localeCompare(a.at))
    .slice(0, options.limit);
  printTable(all, 'Nothing has been changed yet.', ({ id, at, storeName, status, summary }) => ({
    Id: id.slice(0, 8),
    When: when(at),
    Store: storeName ?? '-',
    Status: status,
    What: summary,
  }));
}

async function ledger({ csv, limit, ...filter }: LedgerFilter & { csv?: string; limit: number }): Promise<void> {
  if (csv) {
    await saveNew(await stream('exportLedger', filter), csv, 0o600);
    return print({ file: csv }, `Written to ${csv}.`);
  }
  printTable(await api.listLedger({ ...filter, limit }), 'No entries.', (each) => ({
    When: when(each.at),
    Store: each.storeName ?? '-',
    Event: each.event,
    'Asked by': each.askedBy,
    'Approved by': each.approvedBy ?? '(trusted)',
    What: each.editedBy ? `${each.summary} (edited by ${each.editedBy})` : each.summary,
  }));
}

async function reads({ accept, remove, card }: { accept?: string; remove?: string; card?: string }): Promise<void> {
  if (accept) await api.acceptSiteRead({ id: accept });
  if (remove) await api.removeSiteRead({ id: remove });
  if (card) {
    const item = (await api.listInbox({})).find(
      ({ id, subject }) => id.startsWith(card) && parseSubject(subject)?.type === 'card',
    );
    const id = parseSubject(item?.subject ?? null)?.id;
    if (!id) throw new Error(`There is no open card ${card}. \`shopmux inbox list\` shows them.`);
    await api.markCardAsRead({ id });
  }
  printTable(await api.listSiteReads({}), 'No reads have been added.', (read) => ({
    Id: read.id,
    Request: read.endpoint,
    Sites: read.match.join(' '),
    From: read.source,
    'Accepted by': read.acceptedBy ?? 'waits',
  }));
}

export function register(program: Command): void {
  const changes = program.command('changes').description('see, edit and undo what tasks change in a store');
  changes
    .command('list')
    .description('list change sets and single writes, newest first')
    .option('--store <store>', 'only this store')
    .option('--limit <n>', 'how many', number, 50)
    .action(list);
  changes
    .command('show <id>')
    .description('show a change set with its rows, or a single write')
    .action(async (id: string) => {
      if (!LONE_WRITE.test(id)) return show(await api.getChangeSet({ id }));
      const entry = await loneWrite(id);
      print(
        entry,
        Object.entries(entry)
          .flatMap(([name, value]) => (value === null ? [] : `${name}: ${value}`))
          .join('\n'),
      );
    });
  changes
    .command('edit <id>')
    .description('edit or drop rows before you approve them')
    .option('--set <row=value>', 'give a row another value', repeated)
    .option('--drop <row>', 'leave a row out', repeated)
    .action(async (id: string, { set = [], drop = [] }: { set?: string[]; drop?: string[] }) => {
      const edits = set.map((edit) => ({ n: Number(edit.split('=')[0]), after: edit.replace(/^[^=]*=?/, '') }));
      const rows = [...edits, ...drop.map((n) => ({ n: Number(n), dropped: true }))];
      if (!rows.length || rows.some(({ n }) => !n)) throw new Error('Name rows by number: --set 3=1.25 or --drop 3.');
      show(await api.editChangeSet({ id, rows }));
    });
  changes
    .command('apply <id>')
    .description('apply the approved rows that are left, and read back the others')
    .action(async (id: string) => {
      const set = await api.applyChangeSet({ id });
      print(set, `Started: shopmux task show ${set.task.slice(0, 8)}`);
    });
  changes
    .command('retry <id>')
    .description('propose the rows that failed again')
    .action(async (id: string) => show(await api.retryChangeSet({ id })));
  changes
    .command('effect <id>')
    .description('did it help? each row before and after, beside similar ones that were left alone')
    .action(async (id: string) => {
      const effect = await api.getEffect({ id });
      print(effect, describeEffect(effect));
    });
  changes
    .command('undo <id>')
    .description('propose the inverse change set, which is applied once it is approved')
    .option('--worse', 'only the rows that got worse')
    .option('--row <n>', 'only this row (repeatable)', repeated)
    .action(async (id: string, which) => {
      if (!LONE_WRITE.test(id)) return undoSet(id, which);
      const { summary, changeSet } = await loneWrite(id);
      if (changeSet) throw new Error(`${id} is one row of change set ${changeSet.slice(0, 8)}. Undo that, with --row.`);
      throw new Error(
        `${summary} cannot be reversed: it was not in a change set, so what was there before is not known.`,
      );
    });
  changes
    .command('ledger')
    .description('list or export the record of every write')
    .option('--store <store>', 'only this store')
    .option('--task <id>', 'only this task')
    .option('--change-set <id>', 'only this change set')
    .option('--event <event>', 'allowed, sent, verified, failed, unknown or conflict')
    .option('--search <text>', 'in names, ids, people and evidence')
    .option('--from <day>', 'YYYY-MM-DD, in UTC')
    .option('--to <day>', 'YYYY-MM-DD, in UTC')
    .option('--limit <n>', 'how many to list', number, 50)
    .option('--csv <file>', 'write all that match to a new file')
    .action(ledger);
  changes
    .command('reads')
    .description('list requests that pass as reads, and those that wait to be accepted as reads')
    .option('--accept <id>', 'accept one that waits')
    .option('--remove <id>', 'have the gate ask about one again')
    .option('--card <inbox id>', 'say that this card’s request only reads, for all stores')
    .action(reads);
}
