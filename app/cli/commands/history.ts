import type { Command } from 'commander';
import { messageOf } from '../../contract/errors.ts';
import {
  AddOptions,
  type HistoryKind,
  type HistorySource,
  type ProfitFigures,
  ProfitQuestion,
  type Span,
} from '../../contract/history.ts';
import { rateTexts } from '../../history/profit-warnings.ts';
import { api } from '../connection.ts';
import { columns, note, print, printTable, say } from '../io.ts';
import { number, repeated } from '../options.ts';
import { addFields } from '../schema-options.ts';
import { readText, uploadOne } from '../files.ts';
import { report, WAIT } from '../task-report.ts';

const STORES = ['--store <store>', 'only this store (repeatable); by default, all', repeated] as const;
const FIGURES = ['units', 'sales', 'refunds', 'fees', 'ads', 'cost', 'other', 'profit', 'tax'] as const;
const KEYS = { sku: ['store', 'sku'], store: ['store'], day: ['day'] } as const;

function days(spans: (Span | null)[]): string {
  return spans.flatMap((span) => (span ? [...new Set([span.start, span.end])].join('..') : [])).join(', ');
}

function describe({ name, kind, rows, marketplaces, period }: HistorySource): string {
  return `${name}: ${[kind, `${rows} ${rows === 1 ? 'row' : 'rows'}`, ...marketplaces, days([period])].filter(Boolean).join(', ')}`;
}

/** An option that is an object is JSON, or the name of a file of JSON. */
async function objectFrom(name: string, given: unknown): Promise<unknown> {
  if (typeof given !== 'string') return undefined;
  try {
    return JSON.parse(given.trimStart().startsWith('{') ? given : await readText(given));
  } catch (error) {
    throw new Error(`--${name}: ${messageOf(error)}`);
  }
}

async function add(store: string, files: string[], given: Record<string, unknown>): Promise<void> {
  await api.getStore({ store });
  const structured = {
    columns: await objectFrom('columns', given.columns),
    types: await objectFrom('types', given.types),
  };
  const options = { ...given, ...structured } as AddOptions;
  const results: object[] = [];
  const lines: string[] = [];
  for (const file of files) {
    try {
      const added = await api.addToHistory({ ...options, store, upload: await uploadOne(file) });
      for (const warning of added.warnings) note(`${added.name}: ${warning}`);
      results.push({ file, ...added });
      lines.push(`${added.duplicate ? 'Already there, as' : 'Added'} ${describe(added)}.`);
    } catch (error) {
      if (files.length === 1) throw error;
      note(`${file} was not added. ${messageOf(error)}`);
      results.push({ file, kind: null, rows: 0, error: messageOf(error) });
      process.exitCode = 1;
    }
  }
  print(results, lines.join('\n'));
}

export function register(program: Command): void {
  const history = program.command('history').description('ask about every store’s orders, transactions, ads and stock');

  addFields(history.command('add <store> <files...>'), AddOptions)
    .description('add reports; what is there already counts once')
    .action(add);

  history
    .command('sync <store>')
    .description('fetch reports through the store’s official APIs')
    .option('--kind <kind>', 'only orders, transactions, ads or stock (repeatable)', repeated)
    .option('--period <period>', 'by default, what is missing of the last 90 days and the days that can still change')
    .option(...WAIT)
    .action(
      async (store: string, { kind, period, wait }: { kind?: HistoryKind[]; period?: string; wait?: boolean }) => {
        await report(await api.syncHistory({ store, kinds: kind, period }), wait);
      },
    );

  history
    .command('query <sql>')
    .description('run one SELECT; SHOW TABLES lists the tables')
    .option(...STORES)
    .action(async (sql: string, { store }: { store?: string[] }) => {
      const answer = await api.queryHistory({ sql, stores: store });
      const text = (cell: unknown): string =>
        typeof cell === 'string' ? cell : cell === null ? '' : JSON.stringify(cell);
      const rows = answer.rows.map((row) => answer.columns.map((name) => text(row[name])));
      print(answer, columns(answer.columns, rows, 'No rows.'));
    });

  addFields(history.command('profit'), ProfitQuestion.omit({ stores: true }))
    .description('sales less refunds, fees, ads and costs')
    .option(...STORES)
    .action(async ({ store, ...wanted }: { store?: string[]; period: string; by?: keyof typeof KEYS }) => {
      const profit = await api.getProfit({ ...wanted, stores: store });
      const keys = KEYS[wanted.by ?? 'store'];
      const figures = (row: ProfitFigures): string[] => [
        ...FIGURES.map((name) => String(row[name] ?? '?')),
        row.missing.join(', '),
      ];
      const rows = profit.rows.map((row) => [...keys.map((key) => row[key] ?? '(no SKU)'), ...figures(row)]);
      const total = [...keys.map((_, at) => (at ? '' : `Total, ${profit.currency}`)), ...figures(profit.totals)];
      const heading = [...keys, ...FIGURES, 'missing'].map((name) => name.toUpperCase());
      print(
        profit,
        columns(heading, rows.length ? [...rows, total] : [], `History has nothing for ${days([profit.period])}.`),
      );
      for (const line of [...rateTexts(profit), ...profit.warnings]) say(String(line));
    });

  addFields(history.command('coverage'), ProfitQuestion.pick({ period: true }).partial())
    .description('show which days history has, and which it lacks')
    .option(...STORES)
    .action(async ({ store, period: wanted }: { store?: string[]; period?: string }) => {
      printTable(await api.getCoverage({ stores: store, period: wanted }), 'History is empty.', (each) => ({
        STORE: each.store,
        MARKETPLACE: each.marketplace,
        KIND: each.kind,
        HAS: days(each.covered),
        LACKS: days(each.missing),
      }));
    });

  history
    .command('files')
    .description('list the files that history was made from, and the downloads that it refused')
    .option('--store <store>', 'only this store')
    .option('--limit <count>', 'how many, newest first', number)
    .action(async (filter: { store?: string; limit?: number }) => {
      printTable(await api.listHistorySources(filter), 'History is empty.', (each) => ({
        ID: each.id.slice(0, 8),
        STORE: each.store,
        ADDED: each.addedAt.slice(0, 10),
        FILE: each.problem ? `Refused: ${each.problem}` : describe(each),
      }));
    });

  history
    .command('remove <id>')
    .description('take a file out; what it had replaced counts again')
    .action(async (id: string) => {
      const removed = await api.removeHistorySource({ id });
      print(removed, `Took out ${describe(removed)}.`);
    });
}
