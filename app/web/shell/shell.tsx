import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { t } from '../i18n/index.ts';
import { Boundary } from '../ui/boundary.tsx';
import { Toast } from '../ui/toast.tsx';
import { Banners } from './banners.tsx';
import { Sidebar } from './sidebar.tsx';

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
        <Boundary key={path.split('/', 3).join('/')}>
          {children}
          <Toast />
        </Boundary>
      </main>
    </div>
  );
}
