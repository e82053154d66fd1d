import { EventEmitter } from 'node:events';
import type { Box } from '../../contract/events.ts';
import { shown, type Text } from '../../contract/text.ts';
import { awakeNow } from '../../platform/clock.ts';
import { log } from '../../platform/log.ts';
import type { LeaseRequest } from '../types.ts';

export interface Download {
  guid: string;
  url: string;
  state: 'inProgress' | 'completed' | 'canceled';
  path?: string;
}

/** A page can be refused hundreds of times a second; the record of it must not grow so. */
const MAX_NOTICES = 200;
const MAX_UNANSWERED_MB = 64;
export const TOO_MUCH_UNANSWERED = `This task has over ${MAX_UNANSWERED_MB} MB of commands unanswered. Wait for those first.`;

/** One task, or the person who pressed Open, across browsers and connections. Only its own methods assign its fields. */
export class TabOwner extends EventEmitter<{ download: []; released: [] }> {
  ended = false;
  lastActiveAt = awakeNow();
  /** The tab that it used last. */
  current: { readonly id: string; readonly url: string } | undefined;
  /** Where to go on if its tab is lost with the browser. */
  lastUrl: string | undefined;
  /** The viewer who has taken over. */
  controller: object | undefined;
  wasControlled = false;
  /** While its scripts are being taken out of its tabs, for a person. It is held, and still answers for those tabs. */
  clearing: Promise<unknown> | undefined;
  readonly viewers = new Set<object>();
  seesCookies = false;
  /** The engine's latest connection. The engine reads notices, which other clients do not. */
  private engine: object | undefined;
  /** Whether it has sent a page anything since its last picture, and to which element. */
  private acted = false;
  private highlight: Box | null = null;
  private unansweredBytes = 0;
  private refusal: string | undefined;
  readonly downloads: Download[] = [];
  private readonly unread = new Set<string>();
  private readonly reported = new Set<string>();

  constructor(
    readonly request: LeaseRequest,
    readonly isPerson = false,
  ) {
    super();
    this.lastUrl = request.resumeAt;
  }

  /** For tabs that no client drives: a person's, or the server's own. */
  static withoutTask(name: string, storeId: string, workspace: string, isPerson: boolean): TabOwner {
    const request = { taskId: `${name}-${storeId}`, storeId, workspace, outside: true };
    const authority = { decide: () => 'allow' as const };
    return new TabOwner({ ...request, authority, notice: () => {}, mayReadCookies: () => false }, isPerson);
  }

  noteActivity(): void {
    this.lastActiveAt = awakeNow();
  }

  get usesEngine(): boolean {
    return this.engine !== undefined;
  }

  /** A refusal from before the task waited may have been decided since. */
  noteEngine(connection: object): void {
    if (this.engine !== connection) this.takeRefusal();
    this.engine = connection;
  }

  noteAction(highlight = this.highlight): void {
    this.acted = true;
    this.highlight = highlight;
  }

  takeActed(): boolean {
    const { acted } = this;
    this.acted = false;
    return acted;
  }

  takeHighlight(): Box | null {
    const { highlight } = this;
    this.highlight = null;
    return highlight;
  }

  /** `lastUrl` is the page to load in a new tab if it has none when it next needs one. */
  moveTo(tab: TabOwner['current'], lastUrl?: string): void {
    this.current = tab;
    this.lastUrl = lastUrl;
  }

  /** Asks a person, the first time. */
  mayReadCookies(): boolean {
    this.seesCookies ||= this.request.mayReadCookies({ asks: true });
    return this.seesCookies;
  }

  /** Counts a command that is kept until it is answered, over all connections. False if that is now too much. */
  holdBytes(bytes: number): boolean {
    this.unansweredBytes += bytes;
    return this.unansweredBytes <= MAX_UNANSWERED_MB * 1024 * 1024;
  }

  freeBytes(bytes: number): void {
    this.unansweredBytes -= bytes;
  }

  /** For the operator, once, and for the end of the task's next output. */
  notice(level: 'info' | 'warning' | 'blocked', text: Text): void {
    if (this.unread.size < 10) this.unread.add(shown(text));
    this.report(level, text);
  }

  /** For the operator alone: the task has read it in an error. */
  report(level: 'info' | 'warning' | 'blocked', text: Text): void {
    if (this.ended || this.reported.has(shown(text)) || this.reported.size >= MAX_NOTICES) return;
    this.reported.add(shown(text));
    try {
      this.request.notice(level, text);
    } catch (error) {
      log.warn(error, 'A notice could not be recorded');
    }
  }

  /** A request was refused. No command was waiting for it, so a script hears at its next one, or at its end. */
  refuse(text: string): void {
    this.unread.add(text);
    if (this.usesEngine) this.refusal = text;
  }

  takeRefusal(): string | undefined {
    const { refusal } = this;
    this.refusal = undefined;
    if (refusal) this.unread.delete(refusal);
    return refusal;
  }

  takeNotices(): string[] {
    const notices = [...this.unread];
    this.unread.clear();
    return notices;
  }

  takeControl(viewer: object): void {
    this.controller = viewer;
    this.wasControlled = true;
  }

  /** Those who come while its scripts are being cleared wait for the same work. */
  async whileClearing(work: () => Promise<unknown>): Promise<void> {
    this.clearing ??= work().finally(() => {
      this.clearing = undefined;
    });
    await this.clearing;
  }

  end(): void {
    this.ended = true;
    this.release();
  }

  release(): void {
    this.controller = undefined;
    this.emit('released');
  }

  async released(): Promise<void> {
    await this.clearing;
    while (this.controller) await new Promise<void>((resolve) => this.once('released', resolve));
  }
}
