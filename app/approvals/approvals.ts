import type { Caller, Person } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { InboxKind } from '../contract/events.ts';
import type { HeldInboxItem } from '../contract/inbox.ts';
import { type Subject, subjectText } from '../contract/subjects.ts';
import { mapParams, mapText, shown, type Text } from '../contract/text.ts';
import type { Feed } from '../platform/feed.ts';
import { oneLine } from '../platform/text.ts';
import type { Database } from '../storage/database.ts';
import type { TaskRecords } from '../task-records/records.ts';
import { scopesOf } from '../task-records/row.ts';
import type { TaskWaits } from '../task-records/waits.ts';
import { type Decision, type InboxRequest, type Item, Items } from './items.ts';
import { say } from './messages.ts';

type Choice = Exclude<Decision, 'withdrawn'>;

/** Runs in the decision's transaction, which it undoes by throwing. */
type Consequence<T> = (about: T, decision: Decision, by: Person, comment: string | null) => DecisionResult | void;

export interface DecisionResult {
  /** What the agent is told, where the usual words do not do. */
  said?: string;
  /** Runs once the decision is stored. The person's request waits for it. */
  afterwards?(): Promise<void>;
}

const SERVER: Person = { id: '', name: 'shopmux' };
const LINE_CHARACTERS = 200;
const QUOTED_CHARACTERS = 1000;

/** The choices that each kind of item takes, and what the agent is told of each. */
const REPLIES: Record<InboxKind, Partial<Record<Choice, string>>> = {
  question: {
    answered: 'The operator answered:',
    denied: 'The operator declined to answer. Do not guess at anything that changes a site.',
  },
  plan: {
    approved: 'The operator approved your plan. The browser is no longer read-only: carry it out.',
    answered: 'The operator sent your plan back. Revise it and submit it again. Their comments:',
    denied: 'The operator refused your plan.',
  },
  approval: {
    approved: 'The operator approved this request. Repeat the step that needed it.',
    denied: 'The operator denied this request, for the rest of the task. Go on without it, or finish.',
  },
  sign_in: {
    approved: 'A person has dealt with the page and handed it back. Look at it before you go on.',
    answered: 'A person handed the page back, and says:',
    denied: 'Nobody will sign in. Finish with what you can do without it.',
  },
  failure: { approved: '', denied: '' },
  alert: {},
};

function lineOf(markdown: Text): Text {
  return mapText(markdown, (words) => oneLine(words.replace(/^(```|~~~).*$/gm, ''), LINE_CHARACTERS));
}

/** Asks people, records what they decide, and tells the task and whichever part owns the subject. */
export class Approvals {
  readonly items: Items;
  private readonly consequences = new Map<string, Consequence<Item>>();
  private readonly openListeners: ((item: HeldInboxItem, inBatch: boolean) => void)[] = [];

  constructor(
    database: Database,
    private readonly feed: Feed,
    private readonly records: TaskRecords,
    private readonly waits: TaskWaits,
  ) {
    this.items = new Items(database);
    waits.add({ reasonOf: (taskId) => this.awaitedBy(taskId) });
  }

  /** The listener runs in the transaction that opens the item. */
  onOpened(listener: (item: HeldInboxItem, inBatch: boolean) => void): void {
    this.openListeners.push(listener);
  }

  onDecided<T extends Subject['type']>(type: T, consequence: Consequence<Subject & { type: T }>): void {
    this.consequences.set(type, ({ subject }, ...rest) => consequence(subject as Subject & { type: T }, ...rest));
  }

  onPlanDecided(consequence: Consequence<Item>): void {
    this.consequences.set('plan', consequence);
  }

  /** The task waits for the answer, unless it is a failure. */
  ask(taskId: string, request: InboxRequest): void {
    const { records } = this;
    const row = records.get(taskId);
    const redact = records.redactorOf(row);
    records.atomically(() => {
      const clean = { ...request, text: mapParams(request.text, redact), options: request.options?.map(redact) };
      const { id, kind, text, subject } = this.open({ taskId, title: null }, clean, row.batch !== null);
      if (kind !== 'failure') records.addEvent(taskId, { type: 'asked', item: id, kind, text, subject });
    });
  }

  /** What a task's open item asks has been edited. Nobody else can now approve it by the id that they were shown. */
  revise(subject: Subject, text: Text, by: Person): void {
    const item = this.items.openAbout(subject);
    if (!item) return;
    this.items.revise(item, mapParams(text, this.records.redactorOf(this.records.get(item.taskId!))), by);
    this.announce(item);
  }

  /** Records an approval that the store's autonomy or a standing permission gives, with no person asked. */
  grant(taskId: string, subject: Subject, by?: Person): void {
    const { id } = this.items.add({ taskId, title: null }, { kind: 'approval', subject, text: '' });
    this.items.close(id, 'approved', by);
  }

  /** Says yes only once a person has approved this subject for this task. The first time, it asks one. */
  isApproved(taskId: string, subject: Subject, text: Text | undefined): boolean {
    const item = this.items.about(taskId, subject);
    if (text && !item && !this.records.get(taskId).endedAt) this.ask(taskId, { kind: 'approval', subject, text });
    return item?.decision === 'approved';
  }

  awaitedBy(taskId: string): Exclude<InboxKind, 'failure' | 'alert'> | undefined {
    for (const { kind } of this.items.openFor(taskId)) if (kind !== 'failure' && kind !== 'alert') return kind;
    return undefined;
  }

  /** Ends the task's waits, and gives the items that were withdrawn. A change set, with its edits, stays unless it is named. */
  withdraw(taskId: string, isNamed = ({ subject }: Item) => subject?.type !== 'changes', by = SERVER): Item[] {
    const items = this.items.openFor(taskId).filter(isNamed);
    this.waits.cancel(taskId);
    for (const item of items) this.close(item, 'withdrawn', by, null);
    return items;
  }

  /** Opens an item that belongs to no task, unless one about the subject is open. */
  alert(subject: Subject, title: Text, text: Text, kind: InboxKind = 'failure'): void {
    if (!this.items.openAbout(subject))
      this.open({ taskId: null, title }, { kind, subject, text }, subject.type === 'batch');
  }

  /** Closes an alert whose subject has been dealt with elsewhere. */
  clearAlert(subject: Subject, decision: Decision = 'withdrawn', by?: string): void {
    const alert = this.items.openAbout(subject);
    if (!alert) return;
    this.items.close(alert.id, decision, { name: by });
    this.announce(alert);
  }

  list(caller: Caller, taskId?: string): HeldInboxItem[] {
    const { items, records } = this;
    const open = taskId
      ? items.openFor(records.resolve(caller, taskId).id)
      : [...items.alerts(), ...items.open(scopesOf(caller))];
    return open.filter((item) => this.maySee(caller, item)).map((item) => this.present(item));
  }

  async decide(caller: Caller, id: string, choice: Choice, text: string | null = null): Promise<HeldInboxItem> {
    const { records } = this;
    const item = this.items.find(id);
    if (!item || !this.maySee(caller, item)) throw new AppError('not_found', say.noItem({ id }));
    const { taskId, kind, decision } = item;
    if (decision) throw new AppError('conflict', say.alreadyDecided({ decision: say[decision]() }));
    if (!(choice in REPLIES[kind]))
      throw new AppError('invalid', say.wrongReply({ kind, replies: Object.keys(REPLIES[kind]).join(' or ') }));
    const unseen = item.editsSince.findLast(({ editedById }) => editedById !== caller.id);
    if (unseen && choice === 'approved') throw new AppError('conflict', say.editedSince({ editedBy: unseen.editedBy }));
    const row = taskId ? records.get(taskId) : undefined;
    if (kind === 'plan' && row?.job.planOnly && caller.role !== 'admin' && caller.id !== row.userId)
      throw new AppError('forbidden', say.ownersPlan({ startedBy: row.startedBy }));
    await this.settle(item, choice, caller, text)?.afterwards?.();
    return this.present(item);
  }

  /** Records a decision whose maker has been checked, and tells the task. */
  settle(item: Item, choice: Choice, by: Person, text: string | null = null): DecisionResult | void {
    const { records } = this;
    const { taskId, kind } = item;
    return records.atomically(() => {
      const outcome = this.close(item, choice, by, text);
      const said = taskId && records.get(taskId).kind === 'agent' && (outcome?.said ?? REPLIES[kind][choice]);
      const words = text && choice !== 'answered' ? `They add, and it comes before what you proposed: ${text}` : text;
      // The agent wrote its own question or plan, but needs an approval's whole headline to tell it from another.
      const [headline = ''] = shown(item.text).split('\n\n');
      const about = kind === 'approval' ? oneLine(headline, QUOTED_CHARACTERS) : shown(lineOf(item.text));
      if (taskId) this.waits.wake(taskId, said ? `About "${about}": ${said} ${words ?? ''}` : undefined);
      return outcome;
    });
  }

  private open(of: Pick<Item, 'taskId' | 'title'>, request: InboxRequest, inBatch: boolean): HeldInboxItem {
    const item = this.items.add(of, request);
    const presented = this.present(item);
    if (!request.isRepeat) for (const listener of this.openListeners) listener(presented, inBatch);
    this.announce(item);
    return presented;
  }

  private close(item: Item, decision: Decision, by: Person, text: string | null): DecisionResult | void {
    const { id, kind, taskId, subject } = item;
    this.announce(item);
    return this.records.atomically(() => {
      this.items.close(id, decision, by);
      if (taskId && kind !== 'failure')
        this.records.addEvent(taskId, { type: 'answered', item: id, by: by.name, decision, text });
      return this.consequences.get(subject?.type ?? kind)?.(item, decision, by, text);
    });
  }

  private maySee(caller: Caller, { taskId }: Item): boolean {
    return taskId ? this.records.maySee(caller, taskId) : caller.role === 'admin';
  }

  private announce({ taskId }: Item): void {
    const about = taskId ? { taskId, storeId: this.records.get(taskId).storeId } : { storeId: null };
    this.feed.publish({ topic: 'inbox', ...about });
  }

  private present({ id, kind, taskId, title, subject, text, options, createdAt }: Item): HeldInboxItem {
    const row = taskId ? this.records.get(taskId) : null;
    const store = { storeId: row && row.storeId, storeName: row && this.records.storeNameOf(row) };
    const about = {
      subject: subject ? subjectText(subject) : null,
      task: taskId,
      goal: title ?? lineOf(row?.goal ?? ''),
    };
    return { id, kind, ...about, ...store, summary: lineOf(text), text, options, createdAt };
  }
}
