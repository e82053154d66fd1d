import type { z } from 'zod';
import { AppError, textOf } from '../contract/errors.ts';
import { fieldName } from '../contract/field-names.ts';
import { looseName, visibleName } from '../contract/names.ts';
import { encodingQuestion, NewStore, type StoreImport } from '../contract/stores.ts';
import { clauses, type Message, type Text, worded } from '../contract/text.ts';
import { issueText } from '../contract/validation.ts';
import type { StoreLifecycle } from './lifecycle.ts';
import { say } from './messages.ts';
import type { Stores } from './stores.ts';

interface ImportDeps {
  stores: Stores;
  lifecycle: StoreLifecycle;
}
type Imported = z.input<typeof StoreImport>;
type Row = Imported['rows'][number] & { store?: NewStore };

interface Sheet {
  name: string;
  /** Each filled row's number and cells. */
  rows: [number, string[]][];
}

interface StoreFile extends Pick<StoreImport, 'encodings'> {
  sheets: Sheet[];
}

const MAX_ROWS = 1000;
export const MAX_CELLS = 20_000;

/** By field: its heading, then others that mean the same. Case, spaces, dashes and a plural do not count. */
const HEADINGS = {
  name: ['name', 'store', 'store name', '名称', '店铺', '店铺名称', '店名'],
  tags: ['tags', '标签'],
  accounts: ['marketplaces', '站点'],
  context: ['context', 'notes', '备注', '说明'],
  autonomy: ['autonomy', '自主级别'],
  allowDomains: ['allow domains', 'allowed domains', '允许的域名'],
  blockDomains: ['block domains', 'blocked domains', '屏蔽的域名'],
  blockIpAddresses: ['block ip addresses', '屏蔽IP地址'],
  provider: ['provider', '服务商'],
  model: ['model', '模型'],
  kind: ['backend', 'browser', '浏览器'],
  proxy: ['proxy', '代理'],
  cdpUrl: ['cdp url'],
  account: ['browser account', '浏览器账号'],
  profile: ['browser profile', 'profile', '浏览器环境'],
  rowNumber: ['no.', 'no', '#', 'row', 'number', '序号', '序', '行号'],
};
type Column = keyof typeof HEADINGS;

const keyOf = (heading: string): string => looseName(heading).replace(/[\s_-]|s$/g, '');
const COLUMNS = new Map(
  Object.entries(HEADINGS).flatMap(([column, all]) => all.map((heading) => [keyOf(heading), column as Column])),
);

function hasNameColumn(headings: string[]): boolean {
  return headings.some((heading) => COLUMNS.get(keyOf(heading)) === 'name');
}

/** A column that is not understood is refused: it may hold a rule that its author relies on. */
function columnsOf(headings: string[], sheet: string | null): (Column | undefined)[] {
  const refuse = (problem: Message): never => {
    const known = Object.values(HEADINGS).map((all) =>
      worded((reader) => (reader === 'zh-CN' && all.find((each) => /\p{sc=Han}/u.test(each))) || all[0]!),
    );
    throw new AppError('invalid', say.badHeadings({ sheet: sheet ? say.inSheet({ sheet }) : '', problem, known }));
  };
  const columns = headings.map((heading) =>
    heading ? (COLUMNS.get(keyOf(heading)) ?? refuse(say.unknownColumn({ heading: heading.slice(0, 80) }))) : undefined,
  );
  const twice = columns.findIndex((column, at) => column && columns.indexOf(column) < at);
  if (twice >= 0) refuse(say.repeatedColumn({ heading: headings[twice]! }));
  return columns.includes('name') ? columns : refuse(say.noNameColumn());
}

const YES_OR_NO = new Map([
  ...['yes', 'y', 'true', '1', '是'].map((word) => [word, true] as const),
  ...['no', 'n', 'false', '0', '否'].map((word) => [word, false] as const),
]);

/** The row as `addStore` takes it, not yet checked. */
function inputOf(cells: Partial<Record<Column, string>>): object {
  const { kind, proxy, cdpUrl, account, profile, ...fields } = cells;
  const { tags, accounts, allowDomains, blockDomains, blockIpAddresses, autonomy } = fields;
  const list = (text: string | undefined, separator: RegExp): string[] | undefined =>
    text?.split(separator).flatMap((each) => each.trim() || []);
  const backend = { kind: kind?.toLowerCase() ?? (cdpUrl ? 'cdp' : 'chrome'), proxy, cdpUrl, account, profile };
  const input = {
    ...fields,
    tags: list(tags, /[,;，；、\n]/),
    accounts: list(accounts, /[,;，；、\n]/),
    allowDomains: list(allowDomains, /[,;，；、\s]/),
    blockDomains: list(blockDomains, /[,;，；、\s]/),
    blockIpAddresses: blockIpAddresses && (YES_OR_NO.get(blockIpAddresses.toLowerCase()) ?? blockIpAddresses),
    autonomy: autonomy?.toLowerCase(),
    backend: (kind ?? proxy ?? cdpUrl ?? account ?? profile) && backend,
  };
  return JSON.parse(JSON.stringify(input));
}

/** A proxy's or an endpoint's address can hold a password. */
function summaryOf(cells: Record<string, string>): Message {
  const given = Object.entries(cells).filter(([column]) => column !== 'name');
  const valueOf = (column: string, text: string): Text =>
    ['proxy', 'cdpUrl'].includes(column) ? say.isSet() : text.slice(0, 200);
  return clauses(
    given.map(([column, text]) => say.cell({ column: fieldName(column) ?? column, value: valueOf(column, text) })),
  );
}

function read(place: Pick<Row, 'sheet' | 'row'>, columns: (Column | undefined)[], cells: string[]): Row {
  const named = Object.fromEntries(cells.flatMap((cell, at) => (cell && columns[at] ? [[columns[at], cell]] : [])));
  const { data: store, error } = NewStore.safeParse(inputOf(named));
  const errors = [
    ...cells.flatMap((cell, at) => (cell && !columns[at] ? say.cellWithoutHeading({ at: at + 1 }) : [])),
    ...(error?.issues.map((issue) =>
      issueText(issue, named.name || issue.path[0] !== 'name' ? undefined : say.empty()),
    ) ?? []),
  ];
  const name = String(named.name ?? '').slice(0, 200);
  return { ...place, name, outcome: errors.length ? 'error' : 'new', summary: summaryOf(named), errors, store };
}

/** A row that holds nothing but its serial number is an empty one. */
function rowsOf({ rows: [heading, ...body] }: Sheet, sheet: string | null): Row[] {
  const columns = columnsOf(heading?.[1] ?? [], sheet);
  return body.flatMap(([row, all]) => {
    const cells = all.map((cell, at) => (columns[at] === 'rowNumber' ? '' : cell));
    return cells.some(Boolean) ? read({ sheet, row }, columns, cells) : [];
  });
}

function fail(row: Row, problem: Text): void {
  row.outcome = 'error';
  row.errors.push(problem);
}

async function check({ stores, lifecycle }: ImportDeps, rows: Row[]): Promise<void> {
  const existing = new Set(stores.list().map(({ name }) => visibleName(name)));
  const firstWith = new Map<string, Row>();
  const once = (row: Row, what: 'name' | 'browser', value: string): void => {
    const earlier = firstWith.get(what + value);
    if (!earlier) return void firstWith.set(what + value, row);
    const sheet = earlier.sheet ? say.ofSheet({ sheet: earlier.sheet }) : '';
    fail(row, say.sameAsRow({ row: earlier.row, sheet, what: say[what]() }));
  };
  for (const row of rows) {
    if (!row.store) continue;
    const { name, backend } = row.store;
    once(row, 'name', visibleName(name));
    if (backend?.cdpUrl || backend?.profile)
      once(row, 'browser', [backend.cdpUrl, backend.account, backend.profile].join());
    if (row.outcome === 'new' && existing.has(visibleName(name))) row.outcome = 'exists';
    else await lifecycle.validate(row.store).catch((error: unknown) => fail(row, textOf(error)));
  }
}

/** Stores that are there already are left alone, so a mended sheet can simply be imported again. */
export async function importStores(
  deps: ImportDeps,
  { sheets, encodings }: StoreFile,
  apply: boolean,
): Promise<Imported> {
  if (apply && encodings.length) throw new AppError('invalid', encodingQuestion(encodings));
  const listing = sheets.filter(({ rows }) => hasNameColumn(rows[0]?.[1] ?? []));
  // With no column of names anywhere, the first sheet is read for the error that it gives.
  if (!listing.length) listing.push(sheets.find(({ rows }) => rows.length) ?? { name: '', rows: [] });
  const rows = listing.flatMap((sheet) => rowsOf(sheet, listing.length > 1 ? sheet.name : null));
  if (rows.length > MAX_ROWS) throw new AppError('too_large', say.tooManyStores({ max: MAX_ROWS }));
  await check(deps, rows);
  if (apply && rows.every(({ outcome }) => outcome !== 'error')) {
    for (const row of rows) {
      if (row.outcome !== 'new' || !row.store) continue;
      row.outcome = 'added';
      await deps.lifecycle.add(row.store).catch((error: unknown) => fail(row, textOf(error)));
    }
  }
  return {
    rows: rows.map(({ store: _store, ...row }) => row),
    skippedSheets: sheets.filter((sheet) => !listing.includes(sheet)).map(({ name }) => name),
    encodings,
  };
}
