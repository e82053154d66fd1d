import type { Protocol } from 'devtools-protocol';
import { afterAwake } from '../../platform/clock.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { CdpError } from '../wire/protocol.ts';
import type { Tabs } from '../tabs/tabs.ts';

const WORLD = 'shopmux-server';

/** A value in a page, as the mux's own session holds it. */
export interface Handle {
  session: string;
  objectId: string;
}

function unwrap({ result, exceptionDetails }: Protocol.Runtime.CallFunctionOnResponse): Protocol.Runtime.RemoteObject {
  if (exceptionDetails)
    throw new CdpError(exceptionDetails.exception?.description?.split('\n')[0] ?? exceptionDetails.text);
  return result;
}

/** The ids of a frame and of all those below it. */
export function framesIn({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] {
  return [frame.id, ...childFrames.flatMap(framesIn)];
}

/** A context in which the page's scripts cannot see or alter what the mux runs. */
async function worldIn(cdp: BrowserCdp, session: string, frameId: string): Promise<number> {
  return (await cdp.call('Page.createIsolatedWorld', { frameId, worldName: WORLD }, session)).executionContextId;
}

/** The frame's document, in the mux's world. */
export async function documentOf(cdp: BrowserCdp, session: string, frameId: string): Promise<Handle> {
  const contextId = await worldIn(cdp, session, frameId);
  const found = await cdp.call('Runtime.evaluate', { expression: 'document', contextId }, session);
  return { session, objectId: unwrap(found).objectId ?? '' };
}

/** Calls the function, given as source, with the handle as `this`. */
export async function valueFrom<T>(
  cdp: BrowserCdp,
  on: Handle,
  functionDeclaration: string,
  ...values: unknown[]
): Promise<T> {
  const call = { objectId: on.objectId, functionDeclaration, arguments: values.map((value) => ({ value })) };
  return unwrap(
    await cdp.call('Runtime.callFunctionOn', { ...call, returnByValue: true, awaitPromise: true }, on.session),
  ).value;
}

/** The element that a client's handle stands for, in the mux's world. `session` is the mux's own, on the same target. */
export async function inOwnWorld(cdp: BrowserCdp, given: Handle, session: string): Promise<Handle> {
  const nodeOf = async (objectId: string | undefined): Promise<Protocol.DOM.Node> =>
    (await cdp.call('DOM.describeNode', { objectId, depth: 0 }, given.session)).node;
  const functionDeclaration = 'function () { return this.ownerDocument.documentElement; }';
  const root = await cdp.call(
    'Runtime.callFunctionOn',
    { objectId: given.objectId, functionDeclaration },
    given.session,
  );
  const [{ backendNodeId }, { frameId = '' }] = await Promise.all([
    nodeOf(given.objectId),
    nodeOf(unwrap(root).objectId),
  ]);
  const executionContextId = await worldIn(cdp, session, frameId);
  const { object } = await cdp.call('DOM.resolveNode', { backendNodeId, executionContextId }, session);
  return { session, objectId: object.objectId ?? '' };
}

export interface Point {
  x: number;
  y: number;
}

const REACHED = `function (at) {
  const within = (root) => (at ? root.elementFromPoint(at.x, at.y) : root.activeElement);
  let element = within(this) ?? this.documentElement ?? this.host;
  for (let inner; element.shadowRoot && (inner = within(element.shadowRoot)) && inner !== element; ) element = inner;
  return element;
}`;
const FRAME_CORNER = `function () {
  const [{ x, y }, { paddingLeft, paddingTop }] = [this.getBoundingClientRect(), getComputedStyle(this)];
  return { x: x + this.clientLeft + parseFloat(paddingLeft), y: y + this.clientTop + parseFloat(paddingTop) };
}`;

/** These cannot have a shadow root, which spares most input the look for one. */
const NEVER_A_HOST = /^HTML(Input|TextArea|Button|Anchor|Select|I?Frame)Element$/;

/** A script cannot look into a closed shadow root, but the protocol can. */
async function throughClosedRoots(
  cdp: BrowserCdp,
  session: string,
  executionContextId: number,
  element: Protocol.Runtime.RemoteObject,
  at: Point | null,
): Promise<Protocol.Runtime.RemoteObject> {
  for (let outer: number | undefined; !NEVER_A_HOST.test(element.className ?? ''); ) {
    const { node } = await cdp.call('DOM.describeNode', { objectId: element.objectId, depth: 0 }, session);
    const root = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === 'closed');
    if (!root || node.backendNodeId === outer) break;
    outer = node.backendNodeId;
    const { object } = await cdp.call(
      'DOM.resolveNode',
      { backendNodeId: root.backendNodeId, executionContextId },
      session,
    );
    const call = { objectId: object.objectId, functionDeclaration: REACHED, arguments: [{ value: at }] };
    element = unwrap(await cdp.call('Runtime.callFunctionOn', call, session));
  }
  return element;
}

/** The element at a point or, with none given, the focused one, down through shadow roots and frames. */
export async function elementReached(
  cdp: BrowserCdp,
  tabs: Tabs,
  top: string,
  at?: Point,
): Promise<Handle & { frameId: string; offset: Point }> {
  const offset = { x: 0, y: 0 };
  let session = '';
  for (let frameId = top; ; ) {
    session = tabs.get(frameId)?.session ?? session;
    const contextId = await worldIn(cdp, session, frameId);
    const inFrame = at ? { x: at.x - offset.x, y: at.y - offset.y } : null;
    const expression = `(${REACHED}).call(document, ${JSON.stringify(inFrame)})`;
    const found = unwrap(await cdp.call('Runtime.evaluate', { expression, contextId }, session));
    const { objectId = '', className } = await throughClosedRoots(cdp, session, contextId, found, inFrame);
    const element = { session, objectId, frameId, offset };
    const corner = className?.endsWith('FrameElement') && (await valueFrom<Point>(cdp, element, FRAME_CORNER));
    const inner = corner && (await cdp.call('DOM.describeNode', { objectId }, session)).node.frameId;
    if (!inner) return element;
    Object.assign(offset, { x: offset.x + corner.x, y: offset.y + corner.y });
    frameId = inner;
  }
}

/** Resolves at the tab's next load event, or with false after the time given. Call it before navigating. */
export function nextLoad(cdp: BrowserCdp, session: string, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (loaded: boolean): void => {
      cancel();
      stop();
      resolve(loaded);
    };
    const cancel = afterAwake(ms, () => finish(false), { keepsAlive: false });
    const stop = cdp.on('Page.loadEventFired', (_, from) => from === session && finish(true));
  });
}
