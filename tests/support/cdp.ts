import { once } from 'node:events';
import { WebSocket } from 'ws';

/** A bare CDP client. */
export class Cdp {
  readonly events: { method: string; params: any; sessionId?: string }[] = [];
  readonly unmatched: any[] = [];
  private readonly waiting = new Map<number, (reply: any) => void>();
  private id = 0;

  private constructor(readonly socket: WebSocket) {
    socket.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString());
      if (message.method) this.events.push(message);
      else (this.waiting.get(message.id) ?? (() => this.unmatched.push(message)))(message);
      this.waiting.delete(message.id);
    });
    socket.on('close', () => {
      for (const answer of this.waiting.values()) answer({ error: { message: 'The socket closed with no reply.' } });
    });
  }

  static async connect(url: string, headers: Record<string, string> = {}): Promise<Cdp> {
    const socket = new WebSocket(url, { headers, maxPayload: 0, perMessageDeflate: false });
    await once(socket, 'open');
    return new Cdp(socket);
  }

  send(method: string, params: object = {}, sessionId?: string): Promise<any> {
    return new Promise((resolve, reject) => {
      this.waiting.set(++this.id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      this.socket.send(JSON.stringify({ id: this.id, method, params, sessionId }));
    });
  }

  async attach(targetId: string): Promise<CdpTab> {
    return new CdpTab(
      this,
      targetId,
      (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId,
    );
  }

  async open(url?: string): Promise<CdpTab> {
    const tab = await this.attach((await this.send('Target.createTarget', { url: 'about:blank' })).targetId);
    if (url) await tab.goto(url);
    return tab;
  }

  async targets(): Promise<{ targetId: string; type: string; url: string }[]> {
    return (await this.send('Target.getTargets')).targetInfos;
  }
}

export class CdpTab {
  constructor(
    readonly cdp: Cdp,
    readonly id: string,
    readonly sessionId: string,
  ) {}

  send(method: string, params: object = {}): Promise<any> {
    return this.cdp.send(method, params, this.sessionId);
  }

  async js(expression: string): Promise<any> {
    const options = { expression, returnByValue: true, awaitPromise: true, userGesture: true };
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', options);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }

  /** Runs no script in the page. */
  async goto(url: string): Promise<void> {
    await this.send('Page.enable');
    const loads = () =>
      this.cdp.events.filter((each) => each.method === 'Page.loadEventFired' && each.sessionId === this.sessionId)
        .length;
    const before = loads();
    const { errorText } = await this.send('Page.navigate', { url });
    if (errorText) throw new Error(errorText);
    while (loads() === before) await once(this.cdp.socket, 'message');
  }

  async click(x: number, y: number): Promise<void> {
    for (const type of ['mousePressed', 'mouseReleased']) {
      await this.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
    }
  }

  async enter(): Promise<void> {
    await this.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Enter', text: '\r', windowsVirtualKeyCode: 13 });
  }
}
