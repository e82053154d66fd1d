import type { Protocol } from 'devtools-protocol';
import { type Link, within } from '../wire/link.ts';
import type { Command } from '../wire/protocol.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';

export const MARK = 'shopmux-client';
const SOURCES = ['expression', 'functionDeclaration', 'source', 'scriptToEvaluateOnLoad'];
/** Code with such an address came from a client, or from a script that could have been one. */
export const CLIENTS_CODE = `(${MARK}|blob:|data:|about:)`;
const CLIENTS_ADDRESS = new RegExp(`^${CLIENTS_CODE}`);
const REPORT_MS = 1000;
const MAX_REMEMBERED = 2000;

function hasClientFrame(stack: Protocol.Runtime.StackTrace | undefined): boolean {
  return (
    stack !== undefined &&
    (stack.callFrames.some(({ url }) => CLIENTS_ADDRESS.test(url)) || hasClientFrame(stack.parent))
  );
}

/** Tells a request that a client's script made, however late, from one that the page made: by its stack. */
export class Authorship {
  private readonly traced = new WeakSet<Tab>();
  private readonly known = new Map<string, boolean>();
  private readonly awaited = new Map<string, (isClients: boolean) => void>();

  constructor(
    private readonly link: Link,
    private readonly tabs: Tabs,
  ) {
    tabs.on('added', ({ tab, session }) => this.traced.has(tab) && this.trace(session));
    link.on('Network.requestWillBeSent', ({ requestId, initiator }) => {
      const isClients = hasClientFrame(initiator.stack);
      this.known.set(requestId, isClients);
      this.awaited.get(requestId)?.(isClients);
      if (this.known.size > MAX_REMEMBERED) this.known.delete(this.known.keys().next().value ?? '');
    });
  }

  /** Names the command's code, so that it shows in every stack that it leads to. The last such comment wins. */
  mark({ params }: Command, tab: Tab): void {
    if (!this.traced.has(tab)) {
      this.traced.add(tab);
      for (const target of this.tabs.all()) if (target.tab === tab) this.trace(target.session);
    }
    for (const key of SOURCES) {
      const source = params[key];
      if (source && typeof source === 'string') params[key] = `${source}\n//# sourceURL=${MARK}\n`;
    }
  }

  /** The page reports a request at about the time that it is paused. Undefined if that report does not come. */
  isClients(networkId: string | undefined): boolean | Promise<boolean | undefined> {
    const id = networkId ?? '';
    const reported = (): Promise<boolean> => new Promise((resolve) => this.awaited.set(id, resolve));
    return this.known.get(id) ?? within(REPORT_MS, reported()).finally(() => this.awaited.delete(id));
  }

  private trace(session: string): void {
    void this.link.tell('Runtime.enable', {}, session);
    void this.link.tell('Runtime.setAsyncCallStackDepth', { maxDepth: 32 }, session);
  }
}
