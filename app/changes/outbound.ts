import { Action, type Field, type UploadedFile } from '../contract/actions.ts';
import { AppError, messageOf } from '../contract/errors.ts';
import { sentences, type Text } from '../contract/text.ts';
import { PAUSED } from '../mux/rules.ts';
import { durably } from '../storage/database.ts';
import { type Ledger } from './ledger.ts';
import type { ChangeDeps } from './deps.ts';
import { say } from './messages.ts';
import type { Cards } from './ruling/cards.ts';
import { actionText } from './text.ts';

/** A write that the server itself sends for a task: a mail, or a call of a connector. */
export interface OutboundWrite {
  /** The same when the very same thing is sent again. */
  key: string;
  summary: string;
  /** The receiving server. */
  address: string;
  account: string | null;
  values: Field[];
  files: UploadedFile[];
  /** What the ledger calls it. */
  event: 'sent' | 'allowed';
  /** A person is asked even in a trusted store. */
  asksAlways: boolean;
}

/** What the receiver said. `problem` is for a write that it did not take, or not wholly. */
export interface Receipt<T> {
  value: T;
  problem?: { event: 'failed' | 'unknown'; evidence: Text };
}

/** Cards and the ledger show every write in one form. */
function shownAs({ key, summary, address, account, values, files }: OutboundWrite): Action {
  const inBrowser = { marketplace: null, request: null, scripted: false, follows: null };
  return Action.parse({ kind: 'consequential', key, summary, page: address, account, values, files, ...inBrowser });
}

/** Approve, send, record: the one way for a write to leave without a browser. */
export class Outbound {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'records' | 'stores'>,
    private readonly cards: Cards,
    private readonly ledger: Ledger,
  ) {}

  /**
   * Throws unless the write is approved. Otherwise the approval is used up and the ledger is on disk before `transmit`
   * is called, in the same turn. If that rejects, the ledger says that the outcome is unknown, in the words of `describe`.
   */
  async send<T>(
    taskId: string,
    write: OutboundWrite,
    transmit: () => Promise<Receipt<T>>,
    describe = messageOf,
  ): Promise<T> {
    const { cards, ledger, deps } = this;
    const { database, records, stores } = deps;
    const [task, action] = [records.facts(taskId), shownAs(write)];
    const notDone = say.notDone({ summary: actionText(write.summary) });
    if (task.ended) throw new AppError('conflict', say.taskEnded({ notDone }));
    if (stores.find(task.storeId ?? '')?.paused) throw new AppError('conflict', PAUSED);
    const refusal = task.autonomy === 'read-only' ? sentences([notDone, say.readOnly()]) : cards.denial(task, action);
    if (refusal) throw new AppError('forbidden', refusal);
    const cover = durably(database, () => {
      const by = cards.use(task, action, write.asksAlways);
      if (by) ledger.recordAction(task, action, by, { event: write.event });
      return by;
    });
    if (!cover) throw new AppError('forbidden', cards.ask(task, action));
    const { value, problem } = await transmit().catch((error: unknown) => {
      ledger.recordAction(task, action, cover, { event: 'unknown', evidence: describe(error) });
      throw error;
    });
    if (problem) ledger.recordAction(task, action, cover, problem);
    return value;
  }
}
