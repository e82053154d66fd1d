import type { ReactNode } from 'react';
import { formatAge, formatInstant } from '../i18n/format.ts';
import { shared } from './shared.ts';

const [useNow, setNow] = shared(Date.now());
setInterval(() => setNow(Date.now()), 30_000);

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatInstant(at)}>
      {formatAge(at, useNow())}
    </time>
  );
}
