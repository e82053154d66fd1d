import { readFileSync } from 'node:fs';
import type { Action } from '../../../contract/actions.ts';
import type { ApplyStop, RowStatus } from '../../../contract/changes.ts';
import { AppError } from '../../../contract/errors.ts';
import { marketplaceOf } from '../../../marketplaces/marketplaces.ts';
import type { Reading } from '../../../mux/types.ts';
import { groupBy } from '../../../platform/group-by.ts';
import { assetPath } from '../../../platform/paths.ts';
import { FINDING } from '../../../policy/gate/label-words.ts';
import { namesSignIn } from '../../../policy/gate/request-terms.ts';
import type { TaskFacts } from '../../../task-records/row.ts';
import type { ChangeDeps } from '../../deps.ts';
import type { Ledger } from '../../ledger.ts';
import { say } from '../../messages.ts';
import { IDENTIFIER } from '../../sets/fields.ts';
import { misplaced } from '../../sets/place.ts';
import { type Comparison, requireAfterApproval, type RowStates } from '../../sets/row-states.ts';
import type { Sets, StoredRow, StoredSet } from '../../sets/sets.ts';
import type { Applier, ObservedRow, Sending } from '../applier.ts';
import { PageSending } from './page-sending.ts';
import {
  type Cell,
  entryFor,
  fieldIn,
  fieldsOf,
  isAbout,
  isInside,
  linksFrom,
  listedIn,
  nameOf,
  type PageRecord,
  type PageView,
  saveButtonFor,
  type Way,
  waysFromItem,
  waysFromMenu,
  waysFromPage,
} from './page-view.ts';
import { addressKeyOf, idInAddress, PageVisits, rowKeyOf, type Visit } from './visits.ts';

const LOOK = readFileSync(assetPath('changes/appliers/page/look.js'), 'utf8');

interface LookOptions {
  /** Also say how to go on from this page. */
  withGuide?: boolean;
  /** The open dialog, if there is one, was opened from the one row that is asked about. */
  inDialog?: boolean;
}

/** A row as a page shows it. */
interface Found {
  row: StoredRow;
  view: PageView;
  record: PageRecord;
  field?: { cell: Cell; value: string };
}

/** What the Python that works the page is told of a row. */
interface Sight {
  n: number;
  status: RowStatus;
  isInList: boolean;
  comparison?: Comparison | 'entered';
  isAsBefore?: boolean;
  field?: { path: string; kind: string; entry: string; isShown: boolean; opener?: string; isInForm: boolean };
  save?: { path: string; isNear: boolean; isShared: boolean };
  ways?: Way[];
}

function fieldOrder(found: Found): number {
  return (found.field?.cell.control ? 0 : found.field ? 3 : 6) + ['dialog', 'item', 'page'].indexOf(found.record.scope);
}

/** Reads rows in the task's open page, and sends them by the page's own requests. `page_applier` works the controls. */
export class PageApplier implements Applier<LookOptions> {
  readonly visits = new PageVisits();
  private readonly sending: PageSending;

  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'mux'>,
    private readonly sets: Sets,
    private readonly states: RowStates,
    ledger: Ledger,
  ) {
    this.sending = new PageSending(sets, states, ledger, this.visits);
  }

  async read(set: StoredSet, rows: StoredRow[], options: LookOptions): Promise<ObservedRow[]> {
    const { reading, visit, proves, found } = await this.find(set, rows, options);
    if (!proves) throw new AppError('conflict', misplaced(set, reading) ?? say.provesNothing());
    requireAfterApproval(set, { at: reading.loadedAt, source: say.thePage({ url: reading.url }) });
    return found.flatMap((each) => this.observe(set, each, reading, visit) ?? []);
  }

  send(task: TaskFacts, sets: StoredSet[], action: Action): Sending | undefined {
    return sets.length ? this.sending.of(task, sets, action) : undefined;
  }

  taskEnded(taskId: string): void {
    this.visits.forget(taskId);
  }

  /** Compares the rows that are in view, and says how to change each, or how to get nearer to it. */
  async look(set: StoredSet, rows: StoredRow[], options: LookOptions): Promise<object> {
    this.visits.of(set.taskId).workedAt = Date.now();
    const { reading, visit, proves, found } = await this.find(set, rows, options);
    const { url, values: views } = reading;
    const [top] = views;
    const stop = this.obstacleIn(set, reading, found);
    if (stop) return { url, stop, rows: [], errors: [] };
    const sights = this.deps.database.transaction(() =>
      found.map((each) => {
        const observed = proves ? this.observe(set, each, reading, visit) : undefined;
        const comparison = observed && this.states.compare({ set, row: each.row }, observed);
        return this.sightOf(
          set,
          each,
          visit.isEntered({ set, row: each.row }) ? 'entered' : (comparison ?? (each.field && 'stale')),
        );
      }),
    )();
    if (rows.length === 1 && rows[0]) visit.next = rowKeyOf({ set, row: rows[0] });
    const dialog = top?.records.find(({ scope }) => scope === 'dialog');
    const inDialog = top?.buttons.filter(({ path }) => isInside(path, dialog?.path)) ?? [];
    const guide = top?.guide && {
      searches: top.guide.searches,
      searchOpener: top.guide.searchOpener,
      listed: listedIn(top.guide, set.site),
      ways: rows[0] ? waysFromPage(rows[0], top.guide, url) : [],
      inMenu: waysFromMenu(top.guide),
    };
    return {
      url,
      loadedAt: reading.loadedAt,
      rows: sights,
      guide,
      errors: views.flatMap(({ errors }) => errors),
      confirm: dialog && saveButtonFor(dialog.path, null, inDialog)?.path,
    };
  }

  private obstacleIn(set: StoredSet, reading: Reading<PageView>, found: Found[]): ApplyStop | undefined {
    const problem = misplaced(set, reading);
    const asksToSignIn = reading.values[0]?.asksToSignIn || namesSignIn(reading.url);
    if (asksToSignIn && (problem || !found.some(({ record }) => record.mentions.length)))
      return { reason: 'signed_out', detail: say.asksSignIn({ host: new URL(set.site).host }) };
    // A page that names no account, such as an error page, is only a dead end.
    const showsAnother = reading.account !== null || reading.marketplace !== null;
    return problem && showsAnother && reading.url.startsWith(set.site)
      ? { reason: 'wrong_account', detail: problem }
      : undefined;
  }

  private async find(set: StoredSet, rows: StoredRow[], { withGuide = false, inDialog = false }: LookOptions) {
    const lease = this.deps.mux.leaseOf(set.taskId);
    const { addresses } = this.visits.of(set.taskId);
    const isOwnPage = (row: StoredRow, url: string): boolean =>
      addresses.get(rowKeyOf({ set, row }))?.has(addressKeyOf(url)) === true || idInAddress(url) === row.id;
    const onOwnPage = new Set(rows.filter((row) => isOwnPage(row, lease.currentUrl ?? '')));
    const ids = [...new Set(rows.flatMap(({ id, label }) => [id, label]))];
    const patterns = { identifier: IDENTIFIER.source, finding: FINDING.source };
    const reading = await lease.read<PageView>(LOOK, { ids, wholePage: onOwnPage.size > 0, withGuide, ...patterns });
    const { currency } = marketplaceOf(set.marketplace);
    const records = reading.values.flatMap((view) => view.records.map((record) => ({ view, record })));
    const mentioning = groupBy(
      records.flatMap((each) => [...new Set(each.record.mentions.map(({ id }) => id))].map((id) => ({ id, ...each }))),
      ({ id }) => id,
    );
    const places = new Map(records.map(({ record }, at) => [record, at]));
    const found = rows.flatMap((row): Found[] => {
      const named = (mentioning.get(row.id) ?? []).filter(({ record }) => isAbout(row, record));
      // A page that lists the item is about something else, such as its campaign.
      const isOwn =
        onOwnPage.has(row) && isOwnPage(row, reading.url) && !named.some(({ record }) => record.scope === 'item');
      const implied = records.filter(
        ({ record, view }) =>
          view === reading.values[0] && (record.scope === 'page' ? isOwn : record.scope === 'dialog' && inDialog),
      );
      const all = [...named, ...implied].map(({ view, record }) => ({
        row,
        view,
        record,
        field: row.before === null ? undefined : fieldIn(row, record, currency),
      }));
      const [best] = all.sort((a, b) => fieldOrder(a) - fieldOrder(b));
      const isUnclear =
        best &&
        all.some(
          (each) =>
            fieldOrder(each) === fieldOrder(best) &&
            each.record !== best.record &&
            each.field &&
            (each.field.value !== best.field?.value || each.field.cell.control),
        );
      if (best) return [isUnclear ? { ...best, field: undefined } : best];
      // A name shows the way to an item, and proves nothing of it.
      const [byLabel] = (mentioning.get(row.label) ?? []).filter(
        ({ record }) => row.label !== row.id && record.scope === 'item',
      );
      return byLabel ? [{ row, view: byLabel.view, record: byLabel.record }] : [];
    });
    const visit = this.visits.at(set.taskId, reading.loadedAt);
    const proves = reading.pristine && !visit.hasOtherEntries && !misplaced(set, reading);
    if (proves) {
      for (const { row, record } of found.filter((each) => isAbout(each.row, each.record))) {
        const own =
          record.scope === 'page'
            ? [reading.url].filter(idInAddress)
            : linksFrom(record, set.site).filter((url) => addressKeyOf(url) !== addressKeyOf(reading.url));
        this.visits.addAddresses({ set, row }, own);
      }
    }
    return { reading, visit, proves, found: found.sort((a, b) => places.get(a.record)! - places.get(b.record)!) };
  }

  /** Undefined where the page has no value for the row, or only the one that the task has entered. */
  private observe(
    set: StoredSet,
    { row, view, record, field }: Found,
    reading: Reading<PageView>,
    visit: Visit,
  ): ObservedRow | undefined {
    const item = { set, row };
    if (!field || visit.isEntered(item)) return undefined;
    const { cell, value } = field;
    const cells = fieldsOf(record.cells);
    if (row.status === 'approved' && value === row.before) {
      const known = record.scope === 'dialog' ? (visit.checks.get(rowKeyOf(item))?.keys ?? []) : [];
      const otherLabels = record.cells.flatMap((each) => (each.control && each !== cell ? each.labels : []));
      visit.checks.set(rowKeyOf(item), {
        setId: set.id,
        n: row.n,
        cells,
        control: cell.control,
        keys: [...known, ...record.keys],
        form: view.forms[cell.control?.form ?? -1] ?? [],
        isWholePage: record.scope === 'page' && !cell.isInList,
        otherLabels: otherLabels.filter((label) => !cell.labels.includes(label)),
      });
      const place = { foundAt: reading.url, foundAs: nameOf(cell) };
      if (cell.control && (row.foundAt !== place.foundAt || row.foundAs !== place.foundAs))
        this.sets.update(item, place);
    } else visit.checks.delete(rowKeyOf(item));
    return { row, value, cells, at: reading.loadedAt, source: say.thePage({ url: reading.url }) };
  }

  private sightOf(set: StoredSet, { row, view, record, field }: Found, comparison: Sight['comparison']): Sight {
    const status = comparison === 'verified' ? 'verified' : row.status;
    const sight = {
      n: row.n,
      status,
      comparison,
      isInList: record.scope === 'item',
      isAsBefore: field?.value === row.before,
    };
    const control = field?.cell.control;
    if (!control || (!control.isShown && !control.opener))
      return {
        ...sight,
        ways: record.scope === 'item' ? waysFromItem(record, control ? undefined : field?.cell, set.site) : [],
      };
    const { cell } = field;
    const { kind, isShown, opener, formPath } = control;
    const entry = entryFor(row, cell, control, marketplaceOf(set.marketplace).currency);
    const buttons =
      record.scope === 'dialog' ? view.buttons.filter(({ path }) => isInside(path, record.path)) : view.buttons;
    const save = saveButtonFor(cell.path, formPath, buttons);
    return {
      ...sight,
      field: { path: cell.path, kind, entry, isShown, opener, isInForm: !!formPath },
      save: save && {
        path: save.path,
        isNear: isInside(save.path, record.path) || isInside(save.path, formPath),
        isShared: !isInside(save.path, record.path),
      },
    };
  }
}
