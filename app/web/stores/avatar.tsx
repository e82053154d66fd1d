import type { CSSProperties, ReactNode } from 'react';
import type { Store } from '../../contract/stores.ts';

/** A colour that stays with the store, to tell thirty of them apart at a glance. */
export function Avatar({ store: { slug, name } }: { store: Store }): ReactNode {
  const hue = slug.split('').reduce((hash, letter) => (hash * 47 + letter.charCodeAt(0) * 29) % 360, 0);
  return (
    <span className="avatar" aria-hidden data-letter={Array.from(name)[0]} style={{ '--hue': hue } as CSSProperties} />
  );
}
