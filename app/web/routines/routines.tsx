import { Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';

export function Routines(): ReactNode {
  return (
    <Body>
      <Section title={t('routines')} hint={t('routines.hint')}>
        <Rows query={useApi('listRoutines', {})} icon={Repeat} empty={t('routines.empty')}>
          {({ name, description, current, proposed, scheduled }) => (
            <Link key={name} href={`/routines/${name}${proposed ? `?version=${proposed}` : ''}`} className="item wrap">
              <span className="grow">
                <strong>{name}</strong> {current && <span className="tag">v{current}</span>}{' '}
                {scheduled && <span className="tag">{t('routine.scheduled')}</span>}
                <small>{description}</small>
              </span>
              {proposed && <span className="status warning">{t('version.proposed')}</span>}
            </Link>
          )}
        </Rows>
      </Section>
    </Body>
  );
}
