import { type ReactNode, useSyncExternalStore } from 'react';
import { formatAge, formatInstant } from '../i18n/format.ts';

const clock = new EventTarget();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  clock.dispatchEvent(new Event('tick'));
}, 30_000);

function subscribe(listener: () => void): () => void {
  clock.addEventListener('tick', listener);
  return () => clock.removeEventListener('tick', listener);
}

export function Time({ at }: { at: string }): ReactNode {
  const current = useSyncExternalStore(subscribe, () => now);
  return (
    <time dateTime={at} title={formatInstant(at)}>
      {formatAge(at, current)}
    </time>
  );
}
