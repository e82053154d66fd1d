import { randomUUID } from 'node:crypto';
import {
  type HeldChat,
  type ChatEdit,
  type ChatService,
  type Hook,
  type NewChat,
  USUAL_TOPICS,
} from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { unpack } from '../../contract/stored-text.ts';
import { sentences } from '../../contract/text.ts';
import { isLoopback } from '../../platform/outbound.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { withoutContent, compose, eventOf, firstWithin, type Notice } from './notice.ts';
import { type PostFailure, post } from './post.ts';
import { SERVICES, serviceNamed, titleOf } from './services.ts';

type Row = Omit<HeldChat, 'topics' | 'signed' | 'problem'> & { problem: string | null; topics: string; signed: number };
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

  constructor(private readonly deps: Pick<ChannelDeps, 'database' | 'vault' | 'approvals' | 'clock' | 'consoleUrl'>) {}

  services(): ChatService[] {
    return [...SERVICES.values()].map(({ service, title, secret }) => ({ service, title, secret }));
  }

  list(): HeldChat[] {
    return this.select('ORDER BY name');
  }

  find(reference: string): HeldChat {
    const [chat] = this.select('WHERE id = ? OR name = ?', reference, reference);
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
    this.deps.database.prepare('DELETE FROM chats WHERE id = ?').run(id);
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
    this.deps.database
      .prepare('UPDATE chats SET deliveredAt = ?, nextAt = ?, failures = 0, problem = NULL WHERE id = ?')
      .run(new Date(now).toISOString(), now + GAP_MS, id);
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
    this.deps.database
      .prepare(
        `INSERT INTO chats (id, name, service, topics, language, consoleUrl, host, signed, sealedHook)
         VALUES (:id, :name, :service, :topics, :language, :consoleUrl, :host, :signed, :sealedHook)
         ON CONFLICT (id) DO UPDATE SET name = :name, topics = :topics, language = :language,
           consoleUrl = :consoleUrl, host = :host, signed = :signed, sealedHook = :sealedHook`,
      )
      .run({
        ...chat,
        topics: JSON.stringify(chat.topics),
        // Some receivers put their token in the first label.
        host: new URL(hook.url).host.replace(/^[\w-]{16,}\./, '….'),
        signed: Number(Boolean(hook.secret)),
        sealedHook: this.deps.vault.seal(JSON.stringify(hook)),
      });
    return this.find(chat.id);
  }

  private requireFreeName({ id, name }: Target): void {
    if (!this.select('WHERE id != ? AND name = ?', id, name).length) return;
    throw new AppError('conflict', say.chatNameTaken({ name }));
  }

  private hookOf(id: string): Hook {
    const select = this.deps.database.prepare<[string], Buffer>('SELECT sealedHook FROM chats WHERE id = ?');
    return JSON.parse(this.deps.vault.open(select.pluck().get(id) ?? Buffer.alloc(0)));
  }

  private select(clause: string, ...values: string[]): HeldChat[] {
    return this.deps.database
      .prepare<string[], Row>(
        `SELECT id, name, service, topics, language, consoleUrl, host, signed, deliveredAt, problem,
           (SELECT count(*) FROM chat_queue WHERE chat = id) AS queued FROM chats ${clause}`,
      )
      .all(...values)
      .map((row) => ({
        ...row,
        problem: unpack(row.problem),
        topics: JSON.parse(row.topics),
        signed: row.signed === 1,
      }));
  }
}
