import { within } from '../../platform/clock.ts';
import { say } from '../messages.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { ScriptReach } from '../tabs/script-reach.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import type { Command } from '../wire/protocol.ts';
import type { ClientSession } from '../wire/router.ts';
import { type FormText, load, readForm, restoreForm } from './field.ts';

const READ_MS = 2000;
const BLANK_MS = 20_000;

/** Takes a task's scripts out of its tabs before a person types there. Only loading a page afresh is sure to. */
export class ScriptRemoval {
  /** The scripts that each session has added to new documents. */
  private readonly hooks = new WeakMap<ClientSession, Promise<{ identifier?: string }>[]>();

  constructor(
    private readonly cdp: BrowserCdp,
    private readonly tabs: Tabs,
    private readonly scriptReach: ScriptReach,
    private readonly sessions: () => ClientSession[],
  ) {}

  /** Carries out a client's `Page.addScriptToEvaluateOnNewDocument`. */
  addHook(command: Command, session: ClientSession): Promise<object> {
    const added = this.cdp.relay(command, session.id);
    this.hooks.set(session, [...(this.hooks.get(session) ?? []), added.catch(() => ({}))]);
    return added;
  }

  /** The task must be held meanwhile. A tab that will not let go of its page is closed. */
  async clear(owner: TabOwner): Promise<void> {
    const { tabs, scriptReach } = this;
    const scripted = tabs.ownedBy(owner).filter((tab) => !scriptReach.isUntouched(tab) || scriptReach.isWatched(tab));
    if (!scripted.length) return;
    owner.notice('info', say.scriptsRemoved());
    // All are emptied before any is loaded, since tabs of one family can script one another.
    const pages = await Promise.all(scripted.map((tab) => this.empty(tab)));
    for (const tab of scripted) scriptReach.forget(tab);
    await Promise.allSettled(
      pages.map(async (page) => {
        if (!page?.url.startsWith('http')) return;
        await load(this.cdp, page.tab, page.url);
        // A foreign browser keeps pages for Back, with their scripts.
        await this.cdp.tell('Page.resetNavigationHistory', {}, page.tab.session);
        if (page.form) await restoreForm(this.cdp, page.tab, page.form);
      }),
    );
  }

  private async empty(tab: Tab): Promise<{ tab: Tab; url: string; form: FormText | undefined } | undefined> {
    const { cdp } = this;
    const { url, session } = tab;
    if (tab.dialog) await cdp.tell('Page.handleJavaScriptDialog', { accept: false }, session);
    const form = await within(READ_MS, readForm(cdp, tab)).catch(() => undefined);
    const blank = async (): Promise<boolean> => {
      await Promise.all(this.sessions().flatMap((each) => (each.tab === tab ? this.unhook(each) : [])));
      // So that no handler runs, or asks to stay, as the page is left.
      await cdp.call('Emulation.setScriptExecutionDisabled', { value: true }, session);
      const isBlank = await load(cdp, tab, 'about:blank');
      await cdp.call('Emulation.setScriptExecutionDisabled', { value: false }, session);
      return isBlank;
    };
    if (await within(BLANK_MS, blank()).catch(() => false)) return { tab, url, form };
    await this.tabs.close(tab);
    tab.owner?.moveTo(tab.owner.current, url);
    return undefined;
  }

  private async unhook(session: ClientSession): Promise<void> {
    const { cdp } = this;
    await Promise.all([cdp.tell('Debugger.disable', {}, session.id), cdp.tell('Fetch.disable', {}, session.id)]);
    for (const { identifier } of await Promise.all(this.hooks.get(session) ?? []))
      if (identifier) await cdp.tell('Page.removeScriptToEvaluateOnNewDocument', { identifier }, session.id);
    this.hooks.delete(session);
  }
}
