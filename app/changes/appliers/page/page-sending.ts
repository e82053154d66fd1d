import type { Action, SiteRequest } from '../../../contract/actions.ts';
import { shown, type Text } from '../../../contract/text.ts';
import { marketplaceOf } from '../../../marketplaces/marketplaces.ts';
import type { TaskFacts } from '../../../task-records/row.ts';
import type { Ledger } from '../../ledger.ts';
import { say } from '../../messages.ts';
import { isFigure, namesField, wordsOf } from '../../sets/fields.ts';
import type { RowStates } from '../../sets/row-states.ts';
import type { SetRow, Sets, StoredSet } from '../../sets/sets.ts';
import { canonical } from '../../sets/values.ts';
import { describeRequest } from '../../text.ts';
import type { Sending } from '../applier.ts';
import { partsOf } from './claims.ts';
import { type Candidate, matchRequest, savesItemUnchanged, wrongValue } from './matching.ts';
import { type Entered, type PageVisits, rowKeyOf, type Visit } from './visits.ts';

/** How long one Save may go on sending requests. */
export const SAVE_MS = 15_000;
/** A save overwrites what someone else has changed since its page was loaded. `apply_changes` keeps that to seconds. */
const OLDEST_PAGE_MS = 120_000;
/** `apply_changes` looks at its page more often than this, unless it has been killed. */
const WORKING_MS = 60_000;
/** What a page sends by itself while it is open. */
const UPKEEP = /\b(heartbeat|auto ?save|autodraft|lock|unlock|presence|keep ?alive)\b/;
/** What may carry a row's value and not save it. */
const REHEARSAL = /\b(auto ?save|heartbeat|validate|validation|preview|onchange)\b/;
const LONGEST_ID = 200;

function holds({ set, row }: SetRow, text: string): boolean {
  return canonical(row.field, text, marketplaceOf(set.marketplace).currency) === row.after;
}

function hasWord(text: string, word: string): boolean {
  return ` ${text} `.includes(` ${word} `);
}

/** Every text in the request that could be a row's id, whether as a value or in a name. */
function possibleIds(request: SiteRequest): string[] {
  const inName = (name: string): string[] => {
    const pieces = name.split(/(?<=[[\]._:-])|(?=[[\]._:-])/).slice(0, 15);
    return pieces.flatMap((_, from) =>
      pieces.slice(from).map((_, length) => pieces.slice(from, from + length + 1).join('')),
    );
  };
  const parts = partsOf(request);
  const texts = [...parts.map(({ value }) => value), ...[...new Set(parts.map(({ name }) => name))].flatMap(inName)];
  return [...new Set(texts)].filter(({ length }) => length <= LONGEST_ID);
}

/** Judges what is entered in a page, and what the page then sends, against the rows that were found ready in it. */
export class PageSending {
  constructor(
    private readonly sets: Sets,
    private readonly states: RowStates,
    private readonly ledger: Ledger,
    private readonly visits: PageVisits,
  ) {}

  of(task: TaskFacts, sets: StoredSet[], action: Action): Sending | undefined {
    const visit = this.visits.at(task.id, action.pageLoadedAt);
    if (action.request) return this.ofRequest(task, sets, action, action.request, visit);
    return action.kind === 'edit' ? this.ofEdit(task, sets, action, visit) : undefined;
  }

  /** An edit's values are the text of its row, if it is in one, and then the field. */
  private ofEdit(task: TaskFacts, sets: StoredSet[], { values }: Action, visit: Visit): Sending {
    const { name = '', value = '' } = values.at(-1) ?? {};
    const rowText = values.at(-2)?.value ?? '';
    const inRow = sets.flatMap((set) => this.sets.about(set, rowText.split(' ')).map((row) => ({ set, row })));
    const ofField = inRow.filter(
      ({ row }) => row.status === 'approved' && isFigure(row.field) && namesField(row, name.replace(/ for .*/s, '')),
    );
    // One character may be the start of the right value.
    const isStart = ofField.some(({ row }) => row.after.startsWith(value.replace(',', '.')));
    if (ofField[0] && value.length > 1 && !isStart && !ofField.some((item) => holds(item, value)))
      return { is: 'refused', why: wrongValue(ofField[0], value) };

    const next = this.checkedRows(sets, visit, visit.next ? [visit.next] : []);
    const fitting = (items: SetRow[]): SetRow[] =>
      items.filter(
        (item) =>
          holds(item, value) &&
          this.isReady(item, visit) &&
          !visit.checks.get(rowKeyOf(item))?.otherLabels.includes(name),
      );
    const rows =
      [fitting(inRow), fitting(next)].find(({ length }) => length) ??
      fitting(this.checkedRows(sets, visit, [...visit.checks.keys()]));
    const isSure = (item: SetRow): boolean =>
      hasWord(rowText, item.row.id) || visit.checks.get(rowKeyOf(item))?.isWholePage === true;
    const entry: Entered = {
      value,
      rows: new Map(rows.map((item) => [rowKeyOf(item), isSure(item) ? 'surely' : 'perhaps'])),
    };
    const record = (): void => {
      const field = JSON.stringify([name, rowText]);
      const earlier = visit.entries.get(field);
      // Fields with no name, or in rows with the same text, cannot be told apart, so what one held is kept.
      const isOfAnother = earlier?.rows.size
        ? rows.some((item) => !earlier.rows.has(rowKeyOf(item)))
        : !name && earlier && !value.startsWith(earlier.value) && value !== '';
      if (earlier && isOfAnother) visit.entries.set(`${field} ${visit.entries.size} ${earlier.value}`, earlier);
      visit.entries.set(field, entry);
      this.visits.of(task.id).lastSave = undefined;
      this.states.arm(rows);
    };
    const [first] = rows.length
      ? rows
      : next.filter((item) => this.isReady(item, visit) && item.row.after.startsWith(value.replace(',', '.')));
    return first
      ? { is: 'covered', approvedBy: first.set.decidedBy, rows, record }
      : { is: 'uncovered', note: null, rows, record };
  }

  private ofRequest(task: TaskFacts, sets: StoredSet[], action: Action, request: SiteRequest, visit: Visit): Sending {
    const state = this.visits.of(task.id);
    const label = /^(?:Click|Submit) "(.{0,30})"$/s.exec(action.summary)?.[1] ?? '';
    const operation = wordsOf(request.endpoint.split(/[/#]/).filter(Boolean).slice(-2).join(' '));
    const candidates = this.candidatesFor(sets, request, visit);
    const typed = visit.otherEntries;
    // What was typed in a box that looks like a filter is no edit, and matters only if the request carries it.
    const inFilters = action.deed.changes.flatMap(({ after }) =>
      after.length < 3 || candidates.some((each) => holds(each, after) || each.row.id === after) ? [] : after,
    );
    const match = matchRequest(request, candidates, [...typed, ...inFilters], label);
    const rows = 'rows' in match ? match.rows : [];
    const further =
      !rows.length && !action.scripted && !typed.length && this.furtherRequest(task, action, visit, candidates, label);
    if (further) return further;

    const doubt = 'rows' in match ? (match.doubt ?? this.doubtAbout(action, rows, typed)) : match.contradiction;
    const isWorking = Date.now() - state.workedAt < WORKING_MS && !action.scripted;
    const isUpkeep =
      UPKEEP.test(operation) && !label.match(UPKEEP) && sets.some((set) => this.sets.has(set, 'approved', 'sent'));
    if (doubt && (isWorking || (isUpkeep && !action.scripted))) {
      if (!isUpkeep) state.dropped = `${request.endpoint} was not let through. ${shown(doubt)}`;
      return { is: 'dropped', why: doubt };
    }
    if ('contradiction' in match) return { is: 'refused', why: match.contradiction };
    // The row stays armed, so if this was the save after all, reading it back verifies it.
    if (!doubt && REHEARSAL.test(operation)) return this.besideSave(task, action, rows);
    const record = (): void => {
      // Of a whole form, each row's entry in the ledger has the part that is its own.
      for (const each of rows) {
        const { id, parts } = each.claim;
        this.states.send(each, describeRequest({ ...action, values: id ? [id, ...parts] : parts }));
      }
      if (rows.length) this.states.disarm(task.id);
      const sent = rows.map(rowKeyOf);
      visit.hasSentOthers ||= typed.length > 0;
      for (const key of sent) visit.checks.delete(key);
      for (const [field, entry] of visit.entries)
        if (!entry.rows.size || sent.some((key) => entry.rows.has(key))) visit.entries.delete(field);
      this.states.arm(candidates.filter((each) => each.entered && visit.isEntered(each)));
      if (rows.length)
        state.lastSave = { visit, rows, url: request.url, endpoints: [request.endpoint], at: Date.now() };
    };
    if (doubt) return { is: 'uncovered', note: doubt, rows, record };
    return { is: 'covered', approvedBy: rows[0]!.set.decidedBy, rows, record };
  }

  private doubtAbout({ scripted }: Action, rows: Candidate[], typed: string[]): Text | undefined {
    if (scripted) return say.sentByScript();
    // A request need not spell out a box that was unticked, or an option that was chosen.
    return typed.length && rows.some(({ entered }) => entered) ? say.moreEntered() : undefined;
  }

  /** Another request of one Save: the same values to another address, or the item as the page showed it. */
  private furtherRequest(
    task: TaskFacts,
    action: Action,
    visit: Visit,
    candidates: Candidate[],
    label: string,
  ): Sending | undefined {
    const request = action.request!;
    const { lastSave } = this.visits.of(task.id);
    const save = lastSave?.visit === visit && Date.now() - lastSave.at < SAVE_MS ? lastSave : undefined;
    const rows = save?.rows ?? candidates.filter(({ entered }) => entered);
    if (!rows[0] || save?.endpoints.includes(request.endpoint)) return undefined;
    const again = save && matchRequest(request, rows, [], label);
    if (!(again && 'rows' in again && !again.doubt) && !savesItemUnchanged(request, rows, label)) return undefined;
    return this.besideSave(task, action, rows, save?.endpoints);
  }

  /** The rows' approval covers the request, which sends none of them, and so has its own entry in the ledger. */
  private besideSave(task: TaskFacts, action: Action, rows: SetRow[], endpoints?: string[]): Sending {
    const approvedBy = rows[0]!.set.decidedBy;
    const record = (): void => {
      endpoints?.push(action.request!.endpoint);
      this.ledger.recordAction(task, action, { approvedBy, card: null });
    };
    return { is: 'covered', approvedBy, rows, record };
  }

  /** The rows whose values have been entered, and those that the request could be naming. */
  private candidatesFor(sets: StoredSet[], request: SiteRequest, visit: Visit): Candidate[] {
    const entered = new Map([...visit.entries.values()].flatMap(({ rows }) => [...rows]));
    const ids = possibleIds(request);
    const named = sets.flatMap((set) => this.sets.about(set, ids).map((row) => ({ set, row })));
    const all = new Map(
      [...this.checkedRows(sets, visit, [...entered.keys()]), ...named].map((item) => [rowKeyOf(item), item]),
    );
    return [...all].map(([key, item]) => {
      const checked = this.isReady(item, visit) ? visit.checks.get(key) : undefined;
      return { ...item, checked, entered: checked && entered.get(key) };
    });
  }

  private checkedRows(sets: StoredSet[], visit: Visit, keys: string[]): SetRow[] {
    const checks = keys.flatMap((key) => visit.checks.get(key) ?? []);
    return sets.flatMap((set) => {
      const numbers = checks.flatMap(({ setId, n }) => (setId === set.id ? n : []));
      return this.sets.numbered(set, numbers).map((row) => ({ set, row }));
    });
  }

  /** Only the page in which the server saw `before` may save the row. */
  private isReady(item: SetRow, visit: Visit): boolean {
    const isRecent = Date.now() - visit.loadedAt < OLDEST_PAGE_MS;
    return isRecent && visit.checks.has(rowKeyOf(item)) && this.states.readiness(item) !== undefined;
  }
}
