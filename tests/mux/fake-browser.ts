import type { Browser } from '../../app/browsers/browser.ts';

interface FakeSession {
  id: string;
  parent?: string;
  /** A page's id, `T` and a page's id for its tab, or undefined for the browser. */
  target?: string;
}

/**
 * As much of Chromium's Target domain as the mux uses. Nothing happens by itself: a test takes one command, or delivers
 * some messages, at a time. Every message about a page carries that page's id.
 */
export class FakeBrowser implements Browser {
  readonly headed = true;
  readonly scratch = '/nonexistent';
  readonly pages = new Map<string, string | undefined>();
  readonly sessions = new Map<string, FakeSession>();
  readonly commands: any[] = [];
  readonly outbox: string[] = [];
  /** Which page each command that was carried out reached, and the mark that its sender put on it. */
  readonly obeyed: { page: string; mark: string }[] = [];
  private readonly ending: { resolve(reason: string): void } = { resolve: () => {} };
  readonly closed = new Promise<string>((resolve) => Object.assign(this.ending, { resolve }));
  private listener: (messages: Buffer[]) => void = () => {};
  private count = 0;

  send(message: string) {
    this.commands.push(JSON.parse(message));
  }

  onMessages(listener: (messages: Buffer[]) => void) {
    this.listener = listener;
  }

  async close() {
    this.commands.length = 0;
    this.outbox.length = 0;
    this.ending.resolve('it was killed');
  }

  deliver(count: number) {
    this.listener(this.outbox.splice(0, count).map((message) => Buffer.from(message)));
  }

  /** Commands keep their order within a session, and not between sessions. */
  step(pick: number) {
    const { sessionId } = this.commands[pick % this.commands.length] ?? {};
    const [command] = this.commands.splice(
      this.commands.findIndex((each) => each.sessionId === sessionId),
      1,
    );
    if (!command) return;
    const session = this.sessions.get(sessionId);
    if (sessionId && !session)
      return this.say({ id: command.id, error: { code: -32001, message: 'Session not found' } });
    const result = this.run(command.method, command.params, session);
    if (sessionId && !this.sessions.has(sessionId)) return;
    this.say({
      id: command.id,
      ...(result ? { result } : { error: { code: -32602, message: 'No target' } }),
      sessionId,
    });
  }

  open(opener?: string): string {
    const page = `<P${++this.count}>`;
    this.pages.set(page, opener);
    this.attach(`T${page}`, undefined);
    this.say({ method: 'Target.targetCreated', params: { targetInfo: this.info(page) } });
    return page;
  }

  destroy(page: string) {
    if (!this.pages.delete(page)) return;
    for (const target of [page, `T${page}`]) {
      for (const session of this.sessions.values()) if (session.target === target) this.detach(session);
      this.say({ method: 'Target.targetDestroyed', params: { targetId: target } });
    }
  }

  chatter(page: string) {
    for (const { id, target } of this.sessions.values()) {
      if (target === page) this.say({ method: 'Runtime.consoleAPICalled', params: { page }, sessionId: id });
    }
  }

  private run(method: string, params: any, session: FakeSession | undefined): object | undefined {
    const exists = this.pages.has(String(params.targetId).replace(/^T/, ''));
    switch (method) {
      case 'Target.attachToBrowserTarget':
        return { sessionId: this.attach(undefined, session?.id) };
      case 'Target.attachToTarget':
        return exists ? { sessionId: this.attach(params.targetId, session?.id) } : undefined;
      case 'Target.setAutoAttach':
        if (session?.target?.startsWith('T')) this.attach(session.target.slice(1), session.id);
        return {};
      case 'Target.detachFromTarget': {
        const child = this.sessions.get(params.sessionId);
        if (!child || child.parent !== session?.id) return undefined;
        this.detach(child);
        return {};
      }
      case 'Target.createTarget':
        return { targetId: this.open() };
      case 'Target.closeTarget':
        this.destroy(params.targetId);
        return exists ? {} : undefined;
      case 'Target.getTargets':
        return { targetInfos: [...this.pages.keys()].map((page) => this.info(page)) };
      case 'Page.getFrameTree':
        return { frameTree: { frame: { id: session?.target, url: 'about:blank' } } };
      default:
        if (params.mark && session?.target)
          this.obeyed.push({ page: session.target.replace(/^T/, ''), mark: params.mark });
        return { page: session?.target };
    }
  }

  private info(target: string | undefined) {
    const type = target ? (target.startsWith('T') ? 'tab' : 'page') : 'browser';
    return { targetId: target ?? 'browser', type, url: 'about:blank', openerId: this.pages.get(target ?? '') };
  }

  private attach(target: string | undefined, parent: string | undefined): string {
    const id = `S${++this.count}`;
    this.sessions.set(id, { id, parent, target });
    this.say({
      method: 'Target.attachedToTarget',
      params: { sessionId: id, targetInfo: this.info(target) },
      sessionId: parent,
    });
    return id;
  }

  /** As in Chromium, the sessions below go without a word. */
  private detach({ id, parent }: FakeSession, silent = false) {
    this.sessions.delete(id);
    for (const child of this.sessions.values()) if (child.parent === id) this.detach(child, true);
    if (!silent) this.say({ method: 'Target.detachedFromTarget', params: { sessionId: id }, sessionId: parent });
  }

  private say(message: object) {
    this.outbox.push(JSON.stringify(message));
  }
}
