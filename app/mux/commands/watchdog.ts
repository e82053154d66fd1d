import type { Text } from '../../contract/text.ts';
import { within } from '../../platform/clock.ts';
import { say } from '../messages.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { CdpError } from '../wire/protocol.ts';
import type { Router } from '../wire/router.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';

const PROBE_MS = 3000;
const WAITS = /^Shopmux\.(wait|await)/;

/** Cuts off commands that take too long. A page that has hung is closed, so that what is queued for it never runs. */
export class Watchdog {
  private readonly probed = new Set<Tab>();

  constructor(
    private readonly cdp: BrowserCdp,
    private readonly tabs: Tabs,
    private readonly router: Router,
  ) {
    cdp.on('Target.targetCrashed', ({ targetId }) => {
      const tab = tabs.get(targetId)?.tab;
      if (tab?.id === targetId) void this.discard(tab, say.pageCrashed());
    });
  }

  sweep(now: number, seconds: () => number): void {
    let limit: number | undefined;
    for (const session of this.router.all()) {
      for (const pending of session.pending.values()) {
        if (WAITS.test(pending.command.method)) continue;
        limit ??= seconds();
        if (now - pending.since < limit * 1000) break;
        const { tab } = session;
        const cutOff = (advice: string): void => {
          const text = `${pending.command.method} was cut off after ${limit} s. ${advice}`;
          this.router.fail(session, pending, new CdpError(text));
        };
        if (tab?.dialog) cutOff('A dialog is open: answer it with handle_dialog.');
        else if (tab) void this.examine(tab, cutOff, limit);
        else cutOff('The browser did not answer.');
      }
    }
  }

  private async examine(tab: Tab, cutOff: (advice: string) => void, seconds: number): Promise<void> {
    if (this.probed.has(tab)) return;
    this.probed.add(tab);
    const unknown = 'It may or may not have taken effect, so look before you repeat it.';
    // An answer that comes from stopping the load would hide that the command ran out of time.
    cutOff(unknown);
    await this.cdp.tell('Page.stopLoading', {}, tab.session);
    const probe = this.cdp.tell('Runtime.evaluate', { expression: '0' }, tab.session).then(() => true);
    if (!(await within(PROBE_MS, probe))) {
      await this.discard(tab, say.pageHung({ seconds }));
    }
    this.probed.delete(tab);
  }

  private async discard(tab: Tab, text: Text): Promise<void> {
    if (!tab.owner) return;
    tab.owner.notice('warning', text);
    await this.tabs.close(tab);
  }
}
