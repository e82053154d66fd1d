import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { ActionButton } from '../ui/button.tsx';
import { RemoveButton } from '../ui/dialog.tsx';
import { Section } from '../ui/page.tsx';
import { useParam } from '../ui/url.ts';
import { fileHref } from './file-view.tsx';

export function Drafts(): ReactNode {
  const [file] = useParam('file');
  const skills = useApi('listSkills', {}).data ?? [];
  const drafts = skills.filter(({ source }) => source === 'draft');
  if (!drafts.length) return null;
  return (
    <Section title={t('drafts.title')} hint={t('drafts.hint')}>
      <div className="card list">
        {drafts.map(({ name, description }) => (
          <div key={name} className="item wrap">
            <span className="section-title">
              <strong>{name}</strong>{' '}
              {skills.some((skill) => skill.name === name && skill.source !== 'draft') && (
                <span className="tag">{t('drafts.replaces')}</span>
              )}
              <small>{description}</small>
            </span>
            {file?.startsWith(`drafts/${name}/`) ? (
              <ActionButton
                tone="primary"
                run={() => api.acceptDraft({ name })}
                onDone={() => navigate(fileHref(`skills/${name}/SKILL.md`))}
              >
                {t('accept')}
              </ActionButton>
            ) : (
              <Link href={fileHref(`drafts/${name}/SKILL.md`)} className="button">
                {t('drafts.read')}
              </Link>
            )}
            <RemoveButton
              name={name}
              consequence={t('drafts.discard.consequence')}
              run={() => api.discardDraft({ name })}
              onDone={() => navigate('/skills')}
            />
          </div>
        ))}
      </div>
    </Section>
  );
}
