import { within } from '../../platform/clock.ts';
import type { StoreRules } from '../rules.ts';
import { maskSecrets } from '../secrets/masking.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { Picture } from '../types.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';

const PICTURE_MS = 5000;

/** Pictures of tabs, with the store's secrets masked. */
export class Pictures {
  constructor(
    private readonly cdp: BrowserCdp,
    private readonly tabs: Tabs,
    private readonly rules: () => StoreRules,
  ) {}

  /** Call before any picture of the tab is taken. */
  mask(tab: Tab): Promise<undefined> | undefined {
    const { secrets, redact } = this.rules();
    return secrets.length ? maskSecrets(this.cdp, this.tabs, tab, redact).then(() => undefined) : undefined;
  }

  /** A page behind a dialog, or one that is closing, has none. */
  take(owner: TabOwner, tab: Tab): Promise<Picture | undefined> {
    const box = owner.takeHighlight();
    const capture = async (): Promise<Picture> => {
      await this.mask(tab);
      const [{ data }, { cssVisualViewport: view }] = await Promise.all([
        this.cdp.call('Page.captureScreenshot', { format: 'jpeg', quality: 60, optimizeForSpeed: true }, tab.session),
        this.cdp.call('Page.getLayoutMetrics', {}, tab.session),
      ]);
      const [width, height] = [view.clientWidth, view.clientHeight];
      return {
        jpeg: Buffer.from(data, 'base64'),
        url: this.rules().redact(tab.url),
        highlight: box && {
          x: box.x / width,
          y: box.y / height,
          width: box.width / width,
          height: box.height / height,
        },
      };
    };
    return within(
      PICTURE_MS,
      capture().catch(() => undefined),
    );
  }
}
