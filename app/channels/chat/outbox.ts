import { randomUUID } from 'node:crypto';
import { figuresOf, summaryInPlace } from '../../alerts/inbox.ts';
import { say as sayOfAlerts } from '../../alerts/messages.ts';
import { placeOf } from '../../contract/alerts.ts';
import type { ChatTopic, HeldChat } from '../../contract/channels.ts';
import { textOf } from '../../contract/errors.ts';
import type { HeldInboxItem } from '../../contract/inbox.ts';
import type { HeldBatchDetail } from '../../contract/schedules.ts';
import { pack } from '../../contract/stored-text.ts';
import { list, type Reader, sentences, shown, type Text } from '../../contract/text.ts';
import { DAY_MS } from '../../platform/dates.ts';
import { insertRows, selectRows, selectValue, selectValues } from '../../storage/database.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { clip, readerFor } from '../text.ts';
import { isInboxItem, type Notice } from './notice.ts';
import type { PostFailure } from './post.ts';
import type { Sent, Webhooks } from './webhooks.ts';

/** A message leaves once nothing has been added for `QUIET_MS`, or its oldest notice has waited `LONGEST_MS`. */
const QUIET_MS = 15_000;
const LONGEST_MS = 60_000;
const FIRST_RETRY_MS = 30_000;
const SLOWEST_RETRY_MS = 30 * 60_000;
const FAILURES_TO_TELL = 5;
const KEPT_DAYS = 7;
const NOTICES_AT_ONCE = 500;
const TEXT_BYTES = 2000;
const ALERT_LINES = 30;

type NoticeFor = (reader: Reader) => Omit<Notice, 'at'>;

function lineOf(text: Text, reader: Reader): string {
  return clip(shown(text, reader), TEXT_BYTES);
}

/** What chats have yet to be told. A notice is queued in the transaction of its event, and stays until it is taken. */
export class Outbox {
  private readonly sending = new Set<string>();

  constructor(
    private readonly deps: Pick<ChannelDeps, 'database' | 'approvals' | 'alerts' | 'clock'>,
    private readonly webhooks: Webhooks,
  ) {
    deps.approvals.onOpened((item, inBatch) => this.itemOpened(item, inBatch));
    deps.alerts.onNews((news) => {
      for (const merged of news) {
        const unworded = { id: randomUUID(), store: null, title: '', lines: [], path: '/' };
        this.enqueue(['alerts'], () => ({ ...unworded, kind: 'alert', alerts: merged.map(({ id }) => id) }));
      }
    });
  }

  /** A failure in a batch is left to the batch's summary. */
  private itemOpened({ id, kind, task, storeName, goal, text }: HeldInboxItem, inBatch: boolean): void {
    if (kind === 'failure' && inBatch) return;
    const about = { id, kind, store: storeName, path: task ? `/tasks/${task}` : '/' };
    const notice: NoticeFor = (reader) => ({ ...about, title: lineOf(goal, reader), lines: [lineOf(text, reader)] });
    this.enqueue([kind === 'failure' ? 'failures' : 'inbox'], notice);
  }

  /** What went wrong in a schedule's timed run is an alert, so a chat that gets those does not hear of it again. */
  batchEnded({ id, name, status, summary, dueAt }: HeldBatchDetail): void {
    const topics: ChatTopic[] = status === 'failed' || status === 'partial' ? ['batches', 'failures'] : ['batches'];
    const about = { id: randomUUID(), kind: 'batch' as const, store: null, path: `/batches/${id}` };
    const notice: NoticeFor = (reader) => ({
      ...about,
      title: shown(name, reader),
      lines: shown(summary, reader)
        .replace(`${shown(name, reader)}${reader === 'zh-CN' ? '：' : ': '}`, '')
        .split('\n'),
    });
    if (!dueAt) return this.enqueue(topics, notice);
    this.enqueue(
      ({ topics: has }) => (has.includes('alerts') || status === 'done' ? ['schedules'] : [...topics, 'schedules']),
      notice,
    );
  }

  async tick(): Promise<void> {
    const now = this.deps.clock.now();
    const sql = `SELECT id FROM chats JOIN chat_queue ON chat = id WHERE nextAt <= :now GROUP BY id
      HAVING max(queuedAt) <= :now - ${QUIET_MS} OR min(queuedAt) <= :now - ${LONGEST_MS}`;
    const due = selectValues<string>(this.deps.database, sql, { now });
    const idle = due.filter((id) => !this.sending.has(id));
    for (const id of idle) this.sending.add(id);
    await Promise.all(idle.map((id) => this.deliver(id).finally(() => this.sending.delete(id))));
  }

  private enqueue(topics: ChatTopic[] | ((chat: HeldChat) => ChatTopic[]), noticeFor: NoticeFor): void {
    const now = this.deps.clock.now();
    for (const chat of this.webhooks.list()) {
      const about = Array.isArray(topics) ? topics : topics(chat);
      if (!chat.topics.some((topic) => about.includes(topic))) continue;
      const notice = JSON.stringify({ ...noticeFor(readerFor(chat.language)), at: new Date(now).toISOString() });
      insertRows(this.deps.database, 'chat_queue', [{ chat: chat.id, queuedAt: now, notice }]);
    }
  }

  private async deliver(id: string): Promise<void> {
    const { database, clock } = this.deps;
    const chat = this.webhooks.find(id);
    database
      .prepare('DELETE FROM chat_queue WHERE chat = ? AND queuedAt < ?')
      .run(chat.id, clock.now() - KEPT_DAYS * DAY_MS);
    const sql = `SELECT seq, notice FROM chat_queue WHERE chat = ? ORDER BY seq LIMIT ${NOTICES_AT_ONCE}`;
    const rows = selectRows<{ seq: number; notice: string }>(database, sql, chat.id);
    const queued = rows.map(({ seq, notice }) => ({ seq, notice: JSON.parse(notice) as Notice }));
    const forget = (isOver: (notice: Notice) => boolean): void => {
      const seqs = queued.filter(({ notice }) => isOver(notice)).map(({ seq }) => seq);
      database
        .prepare('DELETE FROM chat_queue WHERE seq IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(seqs));
    };
    const open = queued.flatMap(({ notice }) => this.asOfNow(notice, chat) ?? []);
    forget((notice) => !open.some((each) => each.id === notice.id));
    if (!open.length) return;

    const { told, failure } = await this.webhooks.send(chat, open).catch(
      (error: unknown): Sent => ({
        told: [],
        failure: { problem: textOf(error), lasting: true, waitMs: 0 },
      }),
    );
    if (!database.open) return;
    database.transaction(() => {
      if (failure) return this.failed(chat, failure);
      forget((notice) => told.includes(notice.id));
      this.webhooks.delivered(chat.id);
    })();
  }

  /** Undefined for what has been dealt with meanwhile. */
  private asOfNow(notice: Notice, { language }: HeldChat): Notice | undefined {
    const { approvals, alerts } = this.deps;
    if (!notice.alerts)
      return !isInboxItem(notice) || approvals.items.find(notice.id)?.decision === null ? notice : undefined;
    const open = alerts.stillOpen(notice.alerts);
    const [first, another] = open;
    if (!first) return undefined;
    const line = (text: Text): string => lineOf(text, readerFor(language));
    const title = line(first.raisedBy);
    if (another) {
      const store = line(sayOfAlerts.inStores({ count: new Set(open.map(({ storeId }) => storeId)).size }));
      return { ...notice, store, title, lines: open.slice(0, ALERT_LINES).map(summaryInPlace).map(line) };
    }
    const texts = [first.summary, figuresOf(first), first.itemCount > 0 && list(first.items)];
    const lines = texts.flatMap((text) => (text ? line(text) : []));
    return { ...notice, store: first.storeName && placeOf(first), title, lines, path: first.link ?? '/' };
  }

  private failed({ id, name }: HeldChat, { problem, lasting, waitMs }: PostFailure): void {
    const { database, clock } = this.deps;
    const sql = 'UPDATE chats SET failures = failures + 1, problem = ? WHERE id = ? RETURNING failures';
    const failures = selectValue<number>(database, sql, pack(problem), id);
    if (!failures) return;
    const pause = Math.max(waitMs, Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), SLOWEST_RETRY_MS));
    database.prepare('UPDATE chats SET nextAt = ? WHERE id = ?').run(clock.now() + pause, id);
    if (!lasting && failures < FAILURES_TO_TELL) return;
    const advice = say.chatAdvice({ keptDays: KEPT_DAYS });
    this.deps.approvals.alert({ type: 'chat', id }, say.chatFailing({ name }), sentences([problem, advice]));
  }
}
