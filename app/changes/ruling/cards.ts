import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { joinDecision } from '../../approvals/items.ts';
import { Action } from '../../contract/actions.ts';
import type { Caller } from '../../contract/auth.ts';
import type { Card, HeldCard } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { pack, unpack } from '../../contract/stored-text.ts';
import { type Message, paragraphs, sentences, type Text } from '../../contract/text.ts';
import type { Picture } from '../../mux/types.ts';
import { writeAtomically } from '../../platform/files.ts';
import { log } from '../../platform/log.ts';
import { oneLine } from '../../platform/text.ts';
import { steadyFields } from '../../policy/gate/sameness.ts';
import { insertRows } from '../../storage/database.ts';
import type { TaskFacts } from '../../task-records/row.ts';
import type { Cover } from '../ledger.ts';
import type { ChangeDeps } from '../deps.ts';
import { say } from '../messages.ts';
import type { Sets } from '../sets/sets.ts';
import { actionText, factsOf, firstOf, headlineOf, valuesOf, verbatim } from '../text.ts';

export type TakePicture = () => Promise<Picture | undefined>;

interface StoredCard extends Pick<Card, 'id' | 'note' | 'status' | 'decidedBy' | 'createdAt'> {
  taskId: string;
  holder: string;
  key: string;
  action: string;
  picture: string | null;
  decidedAt: string | null;
  usedBy: string | null;
  usedAt: string | null;
}

const VALID_HOURS = 24;
const MAX_OPEN = 50;
const VALUES_IN_TEXT = 30;
const DIFFERENCES_IN_TEXT = 5;

function holderOf({ id, storeId, script }: TaskFacts): string {
  return script ? `${storeId} ${script}` : id;
}

function domainOf({ request, page }: Action): string {
  return URL.parse(request?.url ?? page)?.host ?? '';
}

/** Approvals of single actions. */
export class Cards {
  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'home' | 'feed' | 'stores' | 'records' | 'approvals'>,
    private readonly sets: Pick<Sets, 'binds'>,
  ) {}

  /**
   * Uses up an approval of the action, and says who gave it. A script's edits are made afresh in each of its runs. A
   * trusted store needs none, unless a change set is under way or the task is only there to apply one.
   */
  use(task: TaskFacts, action: Action, asksAlways: boolean): Cover | undefined {
    const since = new Date(Date.now() - VALID_HOURS * 3_600_000).toISOString();
    const card = this.about(task, action).find(
      ({ status, usedBy, decidedAt }) =>
        (decidedAt ?? '') > since &&
        (status === 'approved' || (status === 'used' && action.kind !== 'consequential' && usedBy !== task.id)),
    );
    if (!card) {
      const isFree = task.autonomy === 'trusted' && !asksAlways && !this.sets.binds(task.id);
      return isFree ? { approvedBy: null, card: null } : undefined;
    }
    this.deps.database
      .prepare('UPDATE cards SET usedBy = ?, usedAt = ? WHERE id = ?')
      .run(task.id, new Date().toISOString(), card.id);
    return { approvedBy: card.decidedBy, card: card.id };
  }

  denial(task: TaskFacts, action: Action): Message | undefined {
    const card = this.about(task, action).find(({ status, taskId }) => status === 'denied' && taskId === task.id);
    return card && say.denied({ summary: actionText(action.summary), decidedBy: card.decidedBy ?? '' });
  }

  /** Opens a card unless the task has one for this action, and gives what to tell the task. */
  ask(task: TaskFacts, action: Action, note: Text | null = null, takePicture?: TakePicture): Message {
    const refused = sentences([say.needsApproval({ summary: actionText(action.summary) }), note]);
    const open = this.select("holder = ? AND taskId = ? AND status = 'open'", holderOf(task), task.id);
    if (!action.afterRefusal && !open.some(({ key }) => key === action.key)) {
      if (open.length >= MAX_OPEN) return say.tooManyCards({ refused, max: MAX_OPEN });
      this.open(task, action, note, takePicture);
    }
    if (task.script) return say.approveAndRunAgain({ refused });
    const fields = this.changedSinceApproval(task, action);
    return fields.length ? say.differsFromApproved({ refused, fields }) : say.inInbox({ refused });
  }

  get(caller: Caller, id: string): HeldCard {
    const [card] = this.select('id = ?', id);
    if (!card || !this.deps.records.maySee(caller, card.taskId)) throw new AppError('not_found', say.noCard({ id }));
    const { note, status, decidedBy, createdAt } = card;
    const task = this.deps.records.facts(card.taskId);
    const action = Action.parse(JSON.parse(card.action));
    return {
      id,
      task: task.id,
      storeId: task.storeId,
      storeName: this.deps.stores.find(task.storeId ?? '')?.name ?? null,
      domain: domainOf(action),
      action,
      summary: actionText(action.summary),
      note: unpack(note),
      doneBefore: this.lastDone(task, action, createdAt),
      picture: JSON.parse(card.picture ?? 'null'),
      forNextRun: task.script !== null,
      status,
      decidedBy,
      createdAt,
    };
  }

  private open(task: TaskFacts, action: Action, note: Text | null, takePicture?: TakePicture): void {
    const { database, home, feed } = this.deps;
    const [id, now] = [randomUUID(), new Date().toISOString()];
    const done = this.lastDone(task, action, now);
    const place = [domainOf(action), action.account, action.marketplace].filter(Boolean).join(', ');
    const { account, marketplace } = action;
    const details = [
      ...(action.request ? [action.request.endpoint] : []),
      ...firstOf(valuesOf(action), VALUES_IN_TEXT),
    ];
    const text = [
      verbatim([say.onPlace({ action: headlineOf(action), place }), ...firstOf(factsOf(action.deed), VALUES_IN_TEXT)]),
      !(account && marketplace) &&
        (action.request || action.files.length > 0) &&
        action.page.startsWith('http') &&
        say.unreadOnPage({
          unread: account || marketplace ? (account ? say.country() : say.account()) : say.accountAndCountry(),
        }),
      details.length > 0 && say[action.request ? 'itSends' : 'details']({ details: verbatim(details) }),
      note && verbatim([note]),
      done && say.doneBefore({ done }),
      task.script && say.forNextRun({ validHours: VALID_HOURS }),
    ];
    database.transaction(() => {
      const card = { id, taskId: task.id, holder: holderOf(task), key: action.key, note: pack(note), createdAt: now };
      insertRows(database, 'cards', [{ ...card, action: JSON.stringify(action) }]);
      this.deps.approvals.ask(task.id, { kind: 'approval', subject: { type: 'card', id }, text: paragraphs(text) });
    })();
    takePicture?.()
      .then((picture) => {
        if (!picture) return;
        const shown = { name: `card-${id}.jpg`, highlight: picture.highlight };
        writeAtomically(home.task(task.id, 'screenshots', shown.name), picture.jpeg);
        database.prepare('UPDATE cards SET picture = ? WHERE id = ?').run(JSON.stringify(shown), id);
        feed.publish({ topic: 'changes', storeId: task.storeId, taskId: task.id });
      })
      .catch((error: unknown) => log.warn({ err: error }, 'A card has no picture'));
  }

  /** The fields in which the request differs from an unused approval of what looks like the same action. */
  private changedSinceApproval(task: TaskFacts, { summary, deed, request }: Action): string[] {
    const approved = this.select("holder = ? AND taskId = ? AND status = 'approved'", holderOf(task), task.id)
      .map(({ action }) => Action.parse(JSON.parse(action)))
      .findLast(
        (other) =>
          other.summary === summary &&
          other.request?.endpoint === request?.endpoint &&
          isDeepStrictEqual(other.deed, deed),
      )?.request;
    if (!approved || !request) return [];
    return steadyFields(request, Date.now())
      .filter((field) => !approved.fields.some(({ name, value }) => name === field.name && value === field.value))
      .slice(0, DIFFERENCES_IN_TEXT)
      .map(({ name, value }) => oneLine(`${name}=${value}`, 60));
  }

  private lastDone(task: TaskFacts, action: Action, until: string): string | null {
    return this.about(task, action).findLast(({ usedAt }) => usedAt && usedAt <= until)?.usedAt ?? null;
  }

  private about(task: TaskFacts, { key }: Action): StoredCard[] {
    return this.select('holder = ? AND key = ?', holderOf(task), key);
  }

  private select(where: string, ...values: string[]): StoredCard[] {
    return this.deps.database
      .prepare<string[], StoredCard>(
        `SELECT *, iif(usedAt IS NULL, coalesce(decision, 'open'), 'used') AS status
         FROM cards ${joinDecision('card')} WHERE ${where} ORDER BY cards.rowid`,
      )
      .all(...values);
  }
}
