import pLimit from 'p-limit';
import type { SiteRequest, UploadedFile } from '../../contract/actions.ts';
import type { Allowed, Edit, Step } from '../../policy/gate/attribution.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Described } from './gestures.ts';

const MAX_STEPS = 50;
const MAX_EARLIER = 200;
/** A shorter value turns up in a request by chance. */
const DISTINCTIVE = 3;

export interface TakenStep extends Step {
  /** Whether the browser's own dialog asked first. */
  isConfirmed?: boolean;
  isInOverlay?: boolean;
  /** Whether its form holds an attached file. */
  submitsFile?: boolean;
  /** Where its form posts. */
  submitsTo?: string;
  /** What became of the requests that it set off. */
  refusal?: string;
  allowed?: Allowed & { key: string; at: number };
  /** Called once one of them has been allowed or refused. */
  onRuling?: () => void;
  wasAwaited?: boolean;
}

/** What a task has done in a tab and its popups: all that the gate needs to judge a request without asking the page. */
export class TabActivity {
  /** Input is noted and sent one at a time, since each can change what the next one reaches. */
  readonly input = pLimit(1);
  readonly writes = pLimit(1);
  /** Where a press that has been noted went down. */
  pressedAt: string | undefined;
  steps: TakenStep[] = [];
  /** Lasts through the pages of a sign-in, until the task does anything else. */
  isSigningIn = false;
  /** From when a request for another page has left, until the task's next step. */
  isLeaving = false;
  /** The files attached in this page, and the key of the action that allowed it until they have been submitted. */
  upload: { files: UploadedFile[]; key: string | undefined } | undefined;
  /** The allowed request that loaded this page, which may ask for a confirmation. */
  landing: { key: string; request: SiteRequest } | undefined;
  private nextLanding: TabActivity['landing'];
  private readonly fields = new Map<string, Edit>();
  private wasEdited = false;
  /** What was entered in earlier pages and never sent, which a site may have kept to send later. */
  private earlier: string[] = [];
  /** By tab, the loaders of its documents while the task has done nothing in them. */
  private readonly untouched = new Map<Tab, Set<string>>();

  /** Choosing the option that a dropdown merely showed counts, since the item may have had another value. */
  get edits(): Edit[] {
    return [...this.fields.values()].filter(
      ({ before, after, wasUnset, isData }) => before !== after || (wasUnset && isData && after !== ''),
    );
  }

  /** Whether the task has changed the seller's data in this page, sent or not. */
  get isEdited(): boolean {
    return this.wasEdited;
  }

  entered(withEarlier: boolean): string[] {
    const now = this.edits.flatMap(({ isData, spellings }) => (isData ? spellings : []));
    return withEarlier ? [...now, ...this.earlier] : now;
  }

  /** A worker has no loader, and goes with its page. */
  isUnprompted(tab: Tab, loaderId = ''): boolean {
    const loaders = this.untouched.get(tab);
    return loaders !== undefined && (!loaderId || loaders.has(loaderId));
  }

  /** From here on, and however late, what these documents send may be the task's doing. */
  prompt(): void {
    this.untouched.clear();
  }

  add(step: TakenStep): void {
    this.isLeaving = false;
    this.steps = [...this.steps.slice(1 - MAX_STEPS), step];
  }

  /** Brings each field's value up to what the page shows. */
  see({ fields }: Described): void {
    const document = (id: string): string => id.split(' ')[0] ?? '';
    const shown = new Set(fields.map(({ id }) => id));
    const [first] = shown;
    for (const [id, edit] of this.fields) {
      if (!id.startsWith('option') && (!first || document(id) === document(first))) edit.isShown = shown.has(id);
    }
    for (const { id, name, value, sent, isUnset } of fields) {
      const known = this.fields.get(id) ?? {
        row: null,
        before: value,
        wasUnset: isUnset,
        isData: false,
        isShown: true,
      };
      const spellings = /^(true|false|•*)$/.test(value) ? [] : [value, sent].filter(Boolean);
      this.fields.set(id, { ...known, name, after: value, spellings });
    }
  }

  /** For the input that is about to be sent, whose request may come before the page is looked at again. */
  edit(id: string, edit: Pick<Edit, 'row' | 'name' | 'after' | 'spellings' | 'isData'>): void {
    this.fields.set(id, { before: '', wasUnset: true, ...this.fields.get(id), isShown: true, ...edit });
    this.wasEdited ||= edit.isData;
  }

  markSent(edits: Edit[]): void {
    for (const edit of this.fields.values())
      if (edits.some(({ name, after }) => name === edit.name && after === edit.after))
        Object.assign(edit, { before: edit.after, wasUnset: false });
    const sent = edits.flatMap(({ spellings }) => spellings);
    this.earlier = this.earlier.filter((text) => !sent.includes(text));
  }

  expectLanding(landing: TabActivity['landing']): void {
    this.nextLanding = landing;
  }

  frameLoaded(tab: Tab, loaderId: string): void {
    this.untouched.get(tab)?.add(loaderId);
  }

  /** A page that the browser had kept for Back has no loader of its own, and is as the task left it. */
  pageLoaded(tab: Tab, loaderId: string | undefined): void {
    if (loaderId) this.untouched.set(tab, new Set([loaderId]));
    else this.untouched.delete(tab);
    const unsent = this.entered(false).filter(({ length }) => length >= DISTINCTIVE);
    this.earlier = [...this.earlier, ...unsent].slice(-MAX_EARLIER);
    this.fields.clear();
    this.steps = [];
    this.wasEdited = false;
    this.upload = undefined;
    [this.landing, this.nextLanding] = [this.nextLanding, undefined];
  }
}

const activities = new WeakMap<object, TabActivity>();

export function activityOf({ family }: Tab): TabActivity {
  const activity = activities.get(family) ?? new TabActivity();
  activities.set(family, activity);
  return activity;
}
