import type { Protocol } from 'devtools-protocol';
import type { Link } from './link.ts';
import { CdpError } from './protocol.ts';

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

/** The frame's document, in a world where the page's scripts cannot see or alter what the mux runs. */
export async function documentOf(link: Link, session: string, frameId: string): Promise<Handle> {
  const world = await link.call('Page.createIsolatedWorld', { frameId, worldName: 'shopmux-server' }, session);
  const found = await link.call(
    'Runtime.evaluate',
    { expression: 'document', contextId: world.executionContextId },
    session,
  );
  return { session, objectId: unwrap(found).objectId ?? '' };
}

/** Calls the function, given as source, with the handle as `this`. */
export async function valueFrom<T>(
  link: Link,
  on: Handle,
  functionDeclaration: string,
  ...values: unknown[]
): Promise<T> {
  const call = { objectId: on.objectId, functionDeclaration, arguments: values.map((value) => ({ value })) };
  return unwrap(
    await link.call('Runtime.callFunctionOn', { ...call, returnByValue: true, awaitPromise: true }, on.session),
  ).value;
}

export async function handleFrom(link: Link, on: Handle, functionDeclaration: string): Promise<Handle | undefined> {
  const call = { objectId: on.objectId, functionDeclaration };
  const { objectId } = unwrap(await link.call('Runtime.callFunctionOn', call, on.session));
  return objectId ? { session: on.session, objectId } : undefined;
}

/** Resolves at the tab's next load event, or with false after the time given. Call it before navigating. */
export function nextLoad(link: Link, session: string, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (loaded: boolean): void => {
      clearTimeout(timer);
      stop();
      resolve(loaded);
    };
    const timer = setTimeout(finish, ms, false).unref();
    const stop = link.on('Page.loadEventFired', (_, from) => from === session && finish(true));
  });
}
