import { Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Store } from '../../contract/stores.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { ActionButton } from '../ui/button.tsx';

export function PauseAll({ stores }: { stores: Store[] }): ReactNode {
  const paused = stores.every((store) => store.paused);
  return (
    <ActionButton icon={paused ? Play : Pause} run={() => api.setPaused({ paused: !paused })}>
      {t(paused ? 'stores.resumeAll' : 'stores.pauseAll')}
    </ActionButton>
  );
}

export function PauseStore({ store: { id, name, paused }, compact }: { store: Store; compact?: boolean }): ReactNode {
  const verb = t(paused ? 'store.resume' : 'store.pause');
  const look = compact ? ({ tone: 'quiet', label: `${verb} ${name}` } as const) : { children: verb };
  return (
    <ActionButton icon={paused ? Play : Pause} run={() => api.setPaused({ store: id, paused: !paused })} {...look} />
  );
}
