import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { t } from '../i18n/index.ts';
import { Boundary } from '../ui/boundary.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/note.tsx';
import { Banners } from './banners.tsx';
import { Sidebar } from './sidebar.tsx';
import { Toast } from './toast.tsx';

/** For a view that cannot render, as when an upgrade has replaced its script. */
function broken(error: Error): ReactNode {
  return (
    <div className="padded">
      <ErrorNote error={error}>
        <Button onClick={() => location.reload()}>{t('reload')}</Button>
      </ErrorNote>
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
