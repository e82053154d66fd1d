import { randomUUID } from 'node:crypto';
import { type HeldChat, type ChatEdit, type Hook, type NewChat, USUAL_TOPICS } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { sentences } from '../../contract/text.ts';
import { isLoopback } from '../../platform/outbound.ts';
import { AS_FLAG, AS_JSON, AS_TEXT, asSealedJson, SqlTable } from '../../storage/sql-table.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { withoutContent, compose, eventOf, firstWithin, type Notice } from './notice.ts';
import { type PostFailure, post } from './post.ts';
import { serviceNamed, titleOf } from './services.ts';

type Target = Pick<HeldChat, 'id' | 'name' | 'service' | 'topics' | 'language' | 'consoleUrl'>;

export interface Sent {
  /** The ids of the notices. */
  told: string[];
  failure?: PostFailure;
}

/** Six a minute, where the strictest service takes twenty. */
const GAP_MS = 10_000;

function checkHook({ service }: Target, { url: address, secret }: Hook): void {
  const named = serviceNamed(service);
  const url = URL.parse(address);
  const isSafe = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
  if (!isSafe || url.username || url.password) {
    throw new AppError('invalid', say.wholeWebhook());
  }
  if (secret && named.secret === 'none') throw new AppError('invalid', say.noSigning({ service: titleOf(named) }));
  if (!secret && named.secret === 'required')
    throw new AppError('invalid', say.needsSecret({ service: titleOf(named) }));
}

/** The chats that are notified. A webhook's URL is a secret. */
export class Webhooks {
  private readonly stop = new AbortController();
  private readonly table: SqlTable<HeldChat, { sealedHook: Hook; nextAt: number; failures: number }>;

  constructor(private readonly deps: Pick<ChannelDeps, 'database' | 'vault' | 'approvals' | 'clock' | 'consoleUrl'>) {
    this.table = new SqlTable(deps.database, 'chats', {
      columns: `id, name, service, topics, language, consoleUrl, host, signed, deliveredAt, problem,
        (SELECT count(*) FROM chat_queue WHERE chat = id) AS queued`,
      codecs: { problem: AS_TEXT, topics: AS_JSON, signed: AS_FLAG, sealedHook: asSealedJson(deps.vault) },
    });
  }

  list(): HeldChat[] {
    return this.table.select('ORDER BY name');
  }

  find(reference: string): HeldChat {
    const [chat] = this.table.select('WHERE id = ? OR name = ?', reference, reference);
    if (!chat) throw new AppError('not_found', say.noChat({ reference }));
    return chat;
  }

  add({ url, secret, ...fields }: NewChat, signal?: AbortSignal): Promise<HeldChat> {
    const defaults = { topics: USUAL_TOPICS, language: 'en' as const, consoleUrl: null };
    const chat = { ...defaults, ...fields, id: randomUUID() };
    return this.testAndSave(() => chat, { url, secret }, signal);
  }

  async edit(reference: string, { url, secret, ...changes }: ChatEdit, signal?: AbortSignal): Promise<HeldChat> {
    const { id } = this.find(reference);
    const edited = (): Target => ({ ...this.find(id), ...changes });
    if (url || secret) return this.testAndSave(edited, { url: url ?? this.hookOf(id).url, secret }, signal);
    return this.save(edited(), this.hookOf(id));
  }

  async test(reference: string): Promise<HeldChat> {
    const chat = this.find(reference);
    await this.sendTest(chat, this.hookOf(chat.id));
    this.delivered(chat.id);
    return this.find(chat.id);
  }

  remove(reference: string): void {
    const { id } = this.find(reference);
    this.table.remove(id);
    this.deps.approvals.clearAlert({ type: 'chat', id });
  }

  /** Sends one message, and says which of the notices it was about. */
  async send(chat: Target, notices: Notice[]): Promise<Sent> {
    const hook = this.hookOf(chat.id);
    const sent = await this.sendOnce(chat, hook, notices);
    // Words that are refused would otherwise hold up every later message.
    return sent.failure?.censored ? this.sendOnce(chat, hook, notices.map(withoutContent)) : sent;
  }

  delivered(id: string): void {
    const now = this.deps.clock.now();
    const deliveredAt = new Date(now).toISOString();
    this.table.update(id, { deliveredAt, nextAt: now + GAP_MS, failures: 0, problem: null });
    this.deps.approvals.clearAlert({ type: 'chat', id });
  }

  close(): void {
    this.stop.abort();
  }

  private async sendOnce(
    { service: name, language, consoleUrl }: Target,
    hook: Hook,
    notices: Notice[],
  ): Promise<Sent> {
    const service = serviceNamed(name);
    const { bytes, eventBytes = Infinity } = service;
    const base = new URL(consoleUrl ?? this.deps.consoleUrl).origin;
    const { text, told } = compose(firstWithin(notices, eventBytes, base), { language, base, bytes });
    const events = told.map((notice) => eventOf(notice, base));
    const failure = await post(service, hook, { text, events }, this.deps.clock.now(), this.stop.signal);
    return { told: told.map(({ id }) => id), failure };
  }

  /** `current` is read again after the test, during which someone else may have edited the chat. */
  private async testAndSave(current: () => Target, hook: Hook, signal?: AbortSignal): Promise<HeldChat> {
    const chat = current();
    checkHook(chat, hook);
    this.requireFreeName(chat);
    await this.sendTest(chat, hook);
    signal?.throwIfAborted();
    this.save(current(), hook);
    this.delivered(chat.id);
    return this.find(chat.id);
  }

  private async sendTest(chat: Target, hook: Hook): Promise<void> {
    const at = new Date(this.deps.clock.now()).toISOString();
    const notice: Notice = { id: randomUUID(), kind: 'test', at, store: null, title: '', lines: [], path: '/' };
    const { failure } = await this.sendOnce(chat, hook, [notice]);
    if (!failure) return;
    const advice = failure.lasting ? say.checkHook() : say.tryLater();
    throw new AppError('unavailable', sentences([failure.problem, advice]));
  }

  private save(chat: Target, hook: Hook): HeldChat {
    this.requireFreeName(chat);
    const { id, name, service, topics, language, consoleUrl } = chat;
    // Some receivers put their token in the first label.
    const host = new URL(hook.url).host.replace(/^[\w-]{16,}\./, '….');
    this.table.save(id, { name, service, topics, language, consoleUrl, host, signed: !!hook.secret, sealedHook: hook });
    return this.find(id);
  }

  private requireFreeName({ id, name }: Target): void {
    if (!this.table.select('WHERE id != ? AND name = ?', id, name).length) return;
    throw new AppError('conflict', say.chatNameTaken({ name }));
  }

  private hookOf(id: string): Hook {
    return this.table.hidden(id, 'sealedHook');
  }
}
