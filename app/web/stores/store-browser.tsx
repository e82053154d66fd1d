import { AppWindow, CircleCheck, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BrowserSession, Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { api, urlOf } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { backendInWords } from '../backends/fields.tsx';
import { t } from '../i18n/index.ts';
import { LiveView } from '../live/live-view.tsx';
import { ActionButton } from '../ui/button.tsx';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Body } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { useParam } from '../ui/url.ts';
import { BrowserState } from './fleet.tsx';

export function StoreBrowser({ store }: { store: Store }): ReactNode {
  return (
    <Body>
      <Loaded query={useApi('listSessions', {})}>
        {(sessions) =>
          sessions
            .filter(({ storeId }) => storeId === store.id)
            .map((session) => <Session key={store.id} of={store} session={session} />)
        }
      </Loaded>
    </Body>
  );
}

function Session({
  of: { name, backend },
  session: { storeId: store, state, lastUrl, sites },
}: {
  of: Store;
  session: BrowserSession;
}): ReactNode {
  const isAdmin = useIsAdmin();
  const [opened, setOpened] = useParam('open');
  const showing = opened && state === 'live';
  return (
    <div className="stack">
      <div className="card list">
        <div className="item wrap">
          <BrowserState state={state} />
          <span className="tag clip">{backendInWords(backend)}</span>
          <span className="clip grow muted">{lastUrl}</span>
          {state === 'live' && (
            <ActionButton run={() => api.closeBrowser({ store })}>{t('browser.close')}</ActionButton>
          )}
          {state !== 'none' && isAdmin && backend.ownsProfile && (
            <ConfirmButton
              question={t('browser.reset.question', { name })}
              consequence={t('browser.reset.consequence')}
              verb={t('browser.reset')}
              run={() => api.resetBrowser({ store, confirm: true })}
            >
              {t('browser.reset')}
            </ConfirmButton>
          )}
        </div>
        {sites.map(({ site, signedIn, account, marketplace, checkedAt }) => (
          <div key={site} className="item wrap">
            <strong>{site}</strong>
            <span className={`status ${signedIn ? 'ok' : 'warning'}`}>
              {signedIn ? <CircleCheck /> : <KeyRound />} {t(signedIn ? 'browser.signedIn' : 'browser.signedOut')}
            </span>
            <span className="clip grow muted">{[account, marketplace].filter(Boolean).join(' · ')}</span>
            <Time at={checkedAt} />
          </div>
        ))}
      </div>
      {showing ? (
        <LiveView path={urlOf('watchStore', { store })} takeAtOnce />
      ) : (
        <Empty icon={AppWindow} title={t('browser.own')} hint={t('browser.own.hint')}>
          <ActionButton tone="primary" run={() => api.openBrowser({ store })} onDone={() => setOpened('1')}>
            {t(lastUrl ? 'browser.openLast' : 'browser.open')}
          </ActionButton>
        </Empty>
      )}
    </div>
  );
}
