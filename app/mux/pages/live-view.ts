import pLimit from 'p-limit';
import { AppError, textOf } from '../../contract/errors.ts';
import type { LiveInput, LiveOutput } from '../../contract/live.ts';
import type { Text } from '../../contract/text.ts';
import type { GuardedBrowser } from '../guarded-browser.ts';
import { say } from '../messages.ts';
import type { OpenBrowsers } from '../open-browsers.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { Viewer } from '../types.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';

const FOLLOW_MS = 250;
const FRAME_MS = 80;
const BUTTONS = { none: 0, left: 1, right: 2, middle: 4 };
/** A viewer on a Mac presses Meta where the browser may expect Control, so these go as editing commands. */
const SHORTCUTS: Record<string, string> = { a: 'selectAll', z: 'undo', y: 'redo' };

/** Shows a person the tab that a task is using, and passes on their input once they have taken control. */
export class LiveView implements Viewer {
  private shown: { guarded: GuardedBrowser; tab: Tab; stop(): void } | undefined;
  private state = '';
  private readonly inTurn = pLimit(1);
  private readonly timer = setInterval(() => this.follow(), FOLLOW_MS);

  constructor(
    private readonly openBrowsers: OpenBrowsers,
    private readonly owner: TabOwner,
    private readonly send: (output: LiveOutput<Text>) => void,
  ) {
    owner.viewers.add(this);
    this.follow();
    if (owner.lastUrl) this.enqueue(() => this.openTab());
  }

  input(input: LiveInput): void {
    this.owner.noteActivity();
    this.enqueue(() => (input.type === 'control' ? this.control(input.take) : this.perform(input)));
  }

  close(): void {
    clearInterval(this.timer);
    this.enqueue(async () => {
      this.shown?.stop();
      this.owner.viewers.delete(this);
      if (this.owner.controller === this) this.owner.release();
    });
  }

  private enqueue(work: () => Promise<unknown>): void {
    this.inTurn(work).catch((error: unknown) => this.send({ type: 'error', message: textOf(error) }));
  }

  private async openTab(): Promise<void> {
    if (this.owner.ended) return;
    if (!this.openBrowsers.holding(this.owner))
      await (await this.openBrowsers.open(this.owner, false)).currentTab(this.owner);
    this.follow();
  }

  private async control(take: boolean): Promise<void> {
    const { owner } = this;
    if (take && owner.controller && owner.controller !== this) throw new AppError('conflict', say.othersControl());
    if (take) owner.takeControl(this);
    else if (owner.controller === this) owner.release();
    if (take && !owner.isPerson) await this.openBrowsers.clearScripts(owner, 'live view');
    if (take) await this.openTab();
    this.follow();
  }

  private async perform(input: Exclude<LiveInput, { type: 'control' }>): Promise<void> {
    if (this.owner.controller !== this || !this.shown) return;
    const { guarded, tab } = this.shown;
    // Not awaited: the browser keeps the order, and a click that opens a dialog is answered only once that closes.
    const tell: BrowserCdp['tell'] = (method, params) => guarded.cdp.tell(method, params, tab.session);
    switch (input.type) {
      case 'mouse': {
        const { action, x, y, button, clickCount, modifiers } = input;
        const buttons = action === 'mouseReleased' ? 0 : BUTTONS[button];
        return void tell('Input.dispatchMouseEvent', { type: action, x, y, button, buttons, clickCount, modifiers });
      }
      case 'wheel':
        return void tell('Input.dispatchMouseEvent', { ...input, type: 'mouseWheel' });
      case 'dialog':
        return void tell('Page.handleJavaScriptDialog', { accept: input.accept, promptText: input.text });
      case 'text':
        return void tell('Input.insertText', { text: input.text });
      case 'key': {
        const { action, key, code, keyCode, modifiers } = input;
        const isShortcut = (modifiers & 6) !== 0 && (modifiers & 1) === 0;
        const command = isShortcut ? SHORTCUTS[key] : undefined;
        // The viewer's own clipboard arrives as text; the browser's is not theirs.
        if (isShortcut && key.toLowerCase() === 'v') return;
        const text = isShortcut ? '' : key === 'Enter' ? '\r' : Array.from(key).length === 1 ? key : '';
        const event = { key, code, modifiers, windowsVirtualKeyCode: keyCode };
        const pressed = {
          ...event,
          type: text ? 'keyDown' : 'rawKeyDown',
          text,
          commands: command ? [command] : [],
        } as const;
        return void tell('Input.dispatchKeyEvent', action === 'up' ? { ...event, type: 'keyUp' } : pressed);
      }
      case 'back':
        // The protocol's own way is refused just after a page has been replaced.
        return void tell('Runtime.evaluate', { expression: 'history.back()' });
      case 'navigate': {
        const url = /^\w+:\/\/|^about:/.test(input.url.trim()) ? input.url.trim() : `https://${input.url.trim()}`;
        guarded.guard.checkPage(url, this.owner);
        return void tell('Page.navigate', { url });
      }
    }
  }

  private follow(): void {
    const { owner } = this;
    const guarded = this.openBrowsers.holding(owner);
    // A person follows the popups that their clicks open.
    const tab = owner.controller ? guarded?.tabs.ownedBy(owner)[0] : guarded?.tabs.currentOf(owner);
    if (tab !== this.shown?.tab) {
      this.shown?.stop();
      this.shown = guarded && tab && { guarded, tab, stop: this.cast(guarded, tab) };
    }
    const control = owner.controller === this ? 'you' : owner.controller ? 'another' : 'nobody';
    const state = {
      type: 'state',
      url: guarded && tab ? guarded.rules().redact(tab.url) : null,
      control,
      dialog: tab?.dialog,
    } as const;
    if (JSON.stringify(state) !== this.state) this.send(state);
    this.state = JSON.stringify(state);
  }

  /** On a session of its own, so that viewers do not stop each other's pictures. */
  private cast(guarded: GuardedBrowser, tab: Tab): () => void {
    const { cdp } = guarded;
    const attached = cdp
      .call('Target.attachToTarget', { targetId: tab.id, flatten: true })
      .then(({ sessionId }) => sessionId);
    let session: string | undefined;
    const stopListening = cdp.on('Page.screencastFrame', ({ data, metadata, sessionId }, from) => {
      if (from !== session) return;
      this.send({ type: 'frame', jpegBase64: data, width: metadata.deviceWidth, height: metadata.deviceHeight });
      setTimeout(() => void cdp.tell('Page.screencastFrameAck', { sessionId }, from), FRAME_MS);
    });
    const started = attached.then(async (id) => {
      session = id;
      await cdp.call('Page.startScreencast', { format: 'jpeg', quality: 60 }, id);
    });
    const stop = (): void => {
      stopListening();
      attached.then((sessionId) => cdp.tell('Target.detachFromTarget', { sessionId })).catch(() => {});
    };
    // Chrome refuses while a page is being replaced; the next look starts again.
    started.catch(() => {
      stop();
      if (this.shown?.stop === stop) this.shown = undefined;
    });
    return stop;
  }
}
