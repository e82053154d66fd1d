import type { z } from 'zod';
import { type Alert, type MergedAlert, mergedByKey, placeOf } from '../contract/alerts.ts';
import type { Caller } from '../contract/auth.ts';
import type { InboxItem } from '../contract/inbox.ts';
import { subjectText } from '../contract/subjects.ts';
import { lines, list, type Text } from '../contract/text.ts';
import type { Alerts } from './alerts.ts';
import { say } from './messages.ts';

type Item = z.input<typeof InboxItem>;

export function summaryInPlace(alert: Alert<Text>): Text {
  return alert.storeName ? say.inPlace({ place: placeOf(alert), summary: alert.summary }) : alert.summary;
}

/** False where it has none. */
export function figuresOf({ figures }: Alert<Text>): Text | false {
  return figures.length > 0 && list(figures.map(({ label, value }) => say.inPlace({ place: label, summary: value })));
}

/** The item has the id of the alert with the latest news. */
function itemOf(merged: MergedAlert<Text>): Item {
  const [{ id, key, raisedBy, summary, openedAt, storeId, storeName, task }] = merged;
  const place = merged.every((each) => each.storeId === storeId)
    ? { storeId, storeName, task }
    : { storeId: null, storeName: null, task: null };
  return {
    id,
    kind: 'alert',
    ...place,
    goal: raisedBy,
    subject: subjectText({ type: 'alert', id: key }),
    summary,
    text: lines(merged.map(summaryInPlace)),
    options: [],
    createdAt: openedAt,
  };
}

/** The open alerts as items of the inbox, one for each key. */
export function alertItems(alerts: Alerts, caller: Caller): Item[] {
  return mergedByKey(alerts.list(caller)).map(itemOf);
}

/** Dismisses what the item with this id showed, and no store that has had news since. Undefined if it is no open alert. */
export function dismissItem(alerts: Alerts, caller: Caller, reference: string): Item | undefined {
  const named = alerts.find(caller, reference);
  if (named?.state !== 'open') return undefined;
  const same = alerts.list(caller).filter(({ key }) => key === named.key);
  const shown: MergedAlert<Text> = [named, ...same.slice(same.findIndex(({ id }) => id === named.id) + 1)];
  alerts.dismiss(
    caller,
    shown.map(({ id }) => id),
  );
  return itemOf(shown);
}
