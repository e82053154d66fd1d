import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Store } from '../../contract/stores.ts';
import { t } from '../i18n/index.ts';
import { Avatar } from '../stores/avatar.tsx';
import { Activity, urgencyOf, useFleet } from '../stores/fleet.tsx';

const MAX_TILES = 12;

export function StoreTiles({ stores }: { stores: Store[] }): ReactNode {
  const fleet = useFleet(stores).sort((a, b) => urgencyOf(b) - urgencyOf(a));
  const shown = fleet.length > MAX_TILES ? fleet.slice(0, MAX_TILES - 1) : fleet;
  return (
    <div className="tiles">
      {shown.map((entry) => (
        <Link key={entry.store.id} href={`/stores/${entry.store.slug}`} className="card tile" title={entry.store.name}>
          <span className="row nowrap">
            <Avatar store={entry.store} />
            <strong className="clip">{entry.store.name}</strong>
          </span>
          <Activity {...entry} />
        </Link>
      ))}
      {shown.length < fleet.length && (
        <Link href="/stores" className="card tile muted">
          {t('home.moreStores', { count: fleet.length - shown.length })}
        </Link>
      )}
    </div>
  );
}
