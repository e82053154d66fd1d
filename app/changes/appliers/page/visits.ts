import { isIdSegment } from '../../../policy/gate/request-terms.ts';
import type { SetRow } from '../../sets/sets.ts';
import type { Candidate, Checked } from './matching.ts';

const VISITS_KEPT = 8;
const NO_ID = /^(_|p$|paged?$|tab|message|url|return|next|q$|s$|search)/i;
const ID_IN_QUERY = /^(id|pk|(product|item|variant|listing|offer)_?id|id_product)$/i;

interface RowCheck extends Checked {
  setId: string;
  n: number;
  /** What the item's other controls are called. */
  otherLabels: string[];
}

/** Something that the task has entered and the page has not sent. `rows` has those whose new value it is, by key. */
export interface Entered {
  value: string;
  rows: Map<string, NonNullable<Candidate['entered']>>;
}

export function rowKeyOf({ set, row }: SetRow): string {
  return `${set.id} ${row.n}`;
}

/** With a single-page app's route as its path. */
function parsed(address: string): URL | null {
  return URL.parse(address.replace(/\/?#!?\//, '/'));
}

/** The same for the tabs of one item's page: its path, and those of its query's values that could be ids. */
export function addressKeyOf(address: string): string {
  const url = parsed(address);
  const ids = [...(url?.searchParams ?? [])].filter(
    ([name, value]) => /\d/.test(value) && !/[=?]/.test(value) && !NO_ID.test(name),
  );
  return url ? [url.pathname.replace(/\/$/, ''), ...ids.map(([name, value]) => `${name}=${value}`)].join('&') : '';
}

/** The id of the item whose page the address is. A query may also hold the search that led there. */
export function idInAddress(address: string): string | undefined {
  const url = parsed(address);
  const query = [...(url?.searchParams ?? [])];
  const [only, another] = query.filter(([name, value]) => /^\d+$/.test(value) && !NO_ID.test(name));
  const edited = !another && query.some(([, value]) => value === 'edit') ? only : undefined;
  return (
    (query.find(([name]) => ID_IN_QUERY.test(name)) ?? edited)?.[1] ?? url?.pathname.split('/').findLast(isIdSegment)
  );
}

/** One load of a page by a task: which rows were found ready in it, and what has been entered since. */
export class Visit {
  readonly checks = new Map<string, RowCheck>();
  /** By field. */
  readonly entries = new Map<string, Entered>();
  /** The row that was last looked for by itself, which is the one about to be entered. */
  next: string | undefined;
  /** Whether something that was entered, and was no row's value, has been sent. */
  hasSentOthers = false;

  constructor(readonly loadedAt: number) {}

  get otherEntries(): string[] {
    return [...this.entries.values()].flatMap(({ value, rows }) => (rows.size ? [] : value));
  }

  get hasOtherEntries(): boolean {
    return this.hasSentOthers || this.otherEntries.length > 0;
  }

  isEntered(item: SetRow): boolean {
    return [...this.entries.values()].some(({ rows }) => rows.has(rowKeyOf(item)));
  }
}

interface TaskVisits {
  /** By when each began to load. */
  visits: Map<number, Visit>;
  /** By row, the `addressKeyOf` each page that is its item's own. */
  addresses: Map<string, Set<string>>;
  /** When `apply_changes` last looked at a page, while it is at work. */
  workedAt: number;
  lastSave?: { visit: Visit; rows: Candidate[]; url: string; endpoints: string[]; at: number };
  dropped?: string;
}

/** What each task's latest pages have shown. */
export class PageVisits {
  private readonly tasks = new Map<string, TaskVisits>();

  of(taskId: string): TaskVisits {
    const known = this.tasks.get(taskId) ?? { visits: new Map(), addresses: new Map(), workedAt: 0 };
    this.tasks.set(taskId, known);
    return known;
  }

  at(taskId: string, loadedAt = 0): Visit {
    const { visits } = this.of(taskId);
    const visit = visits.get(loadedAt) ?? new Visit(loadedAt);
    visits.delete(loadedAt);
    visits.set(loadedAt, visit);
    if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value ?? 0);
    return visit;
  }

  addAddresses(item: SetRow, urls: string[]): void {
    const { addresses } = this.of(item.set.taskId);
    addresses.set(rowKeyOf(item), new Set([...(addresses.get(rowKeyOf(item)) ?? []), ...urls.map(addressKeyOf)]));
  }

  forget(taskId: string): void {
    this.tasks.delete(taskId);
  }
}
