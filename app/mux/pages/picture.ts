import { within } from '../wire/link.ts';
import type { Station } from '../station.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tenant } from '../tenant.ts';
import type { Picture } from '../types.ts';

const PICTURE_MS = 5000;

export async function pictureOf(station: Station, tenant: Tenant, tab: Tab): Promise<Picture | undefined> {
  const box = tenant.highlight;
  tenant.highlight = null;
  const take = async (): Promise<Picture> => {
    await station.mask(tab);
    const [{ data }, { cssVisualViewport: view }] = await Promise.all([
      station.link.call('Page.captureScreenshot', { format: 'jpeg', quality: 60, optimizeForSpeed: true }, tab.session),
      station.link.call('Page.getLayoutMetrics', {}, tab.session),
    ]);
    const [width, height] = [view.clientWidth, view.clientHeight];
    return {
      jpeg: Buffer.from(data, 'base64'),
      url: station.rules().redact(tab.url),
      highlight: box && { x: box.x / width, y: box.y / height, width: box.width / width, height: box.height / height },
    };
  };
  // A page behind a dialog, or one that is closing, has no picture.
  return within(
    PICTURE_MS,
    take().catch(() => undefined),
  );
}
