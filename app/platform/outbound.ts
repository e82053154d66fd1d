import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';

/** A model may think for minutes. A caller that wants less passes a signal. */
const patience = { headersTimeout: 600_000, bodyTimeout: 600_000 };
const direct = new Agent(patience);
let proxied: EnvHttpProxyAgent | undefined;

/** Whether a connection to the host, as a URL writes it, stays on this computer. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[::1?\])$/i.test(hostname);
}

/** Through the environment's proxy, except to this computer, which must work with a dead proxy set. */
export function dispatcherFor(url: URL): Dispatcher {
  return isLoopback(url.hostname) ? direct : (proxied ??= new EnvHttpProxyAgent(patience));
}
