import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';

/** Fields that few need. It opens by itself when one of them is refused. */
export function More({ children }: { children: ReactNode }): ReactNode {
  return (
    <details className="more" onInvalid={(event) => event.currentTarget.setAttribute('open', '')}>
      <summary>
        <ChevronRight className="chevron" /> {t('moreOptions')}
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
