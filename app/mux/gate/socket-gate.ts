import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { assetPath } from '../../platform/paths.ts';
import { decodeRequest } from '../../policy/requests.ts';
import { isDocument, type Tab, type Target } from '../tabs/ownership.ts';
import type { Station } from '../station.ts';
import { CLIENTS_CODE, MARK } from './authorship.ts';
import type { RequestGate } from './request-gate.ts';

const BINDING = 'shopmuxSocketMessage';
const HOLD = readFileSync(assetPath('mux/gate/sockets.js'), 'utf8');
const IN_DOCUMENT = `(${HOLD})('${BINDING}', '${MARK}')`;
const IN_WORKER = `(${HOLD})('${BINDING}', '${CLIENTS_CODE}')`;
const Held = z.object({ id: z.int(), url: z.url(), body: z.string() });

/**
 * Judges what a task's own script sends over a WebSocket. Interception does not see messages, so `sockets.js` holds
 * them in the page. A tab in which no such script has run is left as it is.
 */
export class SocketGate {
  private readonly watched = new WeakSet<Tab>();

  constructor(
    private readonly station: Station,
    private readonly requests: RequestGate,
  ) {
    const { link, tabs } = station;
    tabs.on('added', (target) => {
      if (!this.watched.has(target.tab)) return;
      if (isDocument(target)) this.holdInDocuments(target);
      // A worker is known only by its address, and a page may make its own from a blob too.
      else if (target.info.type === 'worker' && !station.touches.isUntouched(target.tab)) this.holdInWorker(target);
    });
    link.on('Runtime.executionContextCreated', ({ context }, session) => {
      if (context.auxData?.type === 'isolated')
        void link.tell('Runtime.evaluate', { expression: IN_DOCUMENT, contextId: context.id }, session);
    });
    link.on('Runtime.bindingCalled', (event, session) => event.name === BINDING && this.answer(event, session));
  }

  /** Call before a client's script is sent to the tab. */
  watch(tab: Tab): void {
    if (this.watched.has(tab)) return;
    this.watched.add(tab);
    for (const target of this.station.tabs.documentsOf(tab)) this.holdInDocuments(target);
  }

  private holdInDocuments({ session }: Target): void {
    const { link } = this.station;
    void link.tell('Runtime.addBinding', { name: BINDING }, session);
    void link.tell('Page.addScriptToEvaluateOnNewDocument', { source: IN_DOCUMENT, runImmediately: true }, session);
  }

  private holdInWorker({ session }: Target): void {
    const { link } = this.station;
    void link.tell('Runtime.addBinding', { name: BINDING }, session);
    void link.tell('Runtime.evaluate', { expression: IN_WORKER }, session);
  }

  private answer({ payload, executionContextId }: Protocol.Runtime.BindingCalledEvent, session: string): void {
    const { link, tabs } = this.station;
    const { id, url, body } = Held.parse(JSON.parse(payload));
    // Site rules name a socket by the address of its handshake.
    const address = new URL(url.replace(/^ws/, 'http'));
    const request = decodeRequest({ method: 'WS', url: address, contentType: '', body, incomplete: false });
    const tab = tabs.ofSession(session);
    const isAllowed = tab !== undefined && this.requests.admitsScripted(request, address, tab);
    const expression = `globalThis[Symbol.for('${BINDING}')](${id}, ${isAllowed})`;
    void link.tell('Runtime.evaluate', { expression, contextId: executionContextId }, session);
  }
}
