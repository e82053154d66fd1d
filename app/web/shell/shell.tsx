import { X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useLocation } from 'wouter';
import { t } from '../i18n/index.ts';
import { setFailure, useFailure } from '../ui/action.ts';
import { Boundary } from '../ui/boundary.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote, Note } from '../ui/note.tsx';
import { Banners } from './banners.tsx';
import { ReloadButton } from './reload.tsx';
import { Sidebar } from './sidebar.tsx';

/** For a view that cannot render, as when an upgrade has replaced its script. */
function broken(error: Error): ReactNode {
  return (
    <div className="padded">
      <Note level="error" role="alert" title={t('broken')} actions={<ReloadButton />}>
        {error.message}
      </Note>
    </div>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  return (
    <div className="shell">
      <a href="#main" className="skip button">
        {t('nav.skip')}
      </a>
      <Sidebar />
      <main id="main" tabIndex={-1}>
        <Banners />
        <Boundary key={path.split('/', 3).join('/')} fallback={broken}>
          {children}
          <Toast />
        </Boundary>
      </main>
    </div>
  );
}

function Toast(): ReactNode {
  const failure = useFailure();
  const dismiss = (): void => setFailure(undefined);
  useEffect(() => dismiss, []);
  if (!failure) return null;
  return (
    <div className="toast">
      <ErrorNote error={failure}>
        <Button tone="quiet" icon={X} label={t('close')} onClick={dismiss} />
      </ErrorNote>
    </div>
  );
}
