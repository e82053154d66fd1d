import { Plus, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Provider } from '../../contract/providers.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatUsd } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button, EditButton } from '../ui/button.tsx';
import { RemoveButton } from '../ui/dialog.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import { ProviderDialog } from './provider-dialog.tsx';

function priceOf({ prices, model }: Provider): string {
  const price = prices[model];
  return price
    ? t('provider.price', { input: formatUsd(price.input), output: formatUsd(price.output) })
    : t('provider.noPrice');
}

export function Providers(): ReactNode {
  const query = useApi('listProviders', {});
  const editing = useEditing(query.data, (provider) => provider.id);
  const add = (
    <Button icon={Plus} onClick={editing.add}>
      {t('provider.add')}
    </Button>
  );
  return (
    <Body narrow>
      <Section title={t('settings.providers')} hint={t('providers.hint')} actions={add}>
        <Rows query={query} icon={Sparkles} empty={t('providers.empty')}>
          {(provider) => (
            <div key={provider.id} className="item wrap">
              <span className="section-title">
                <strong>{provider.name}</strong> {provider.isDefault && <span className="tag">{t('run.default')}</span>}
                <small>
                  {provider.model} · {priceOf(provider)}
                </small>
                <small>{provider.baseUrl}</small>
              </span>
              {!provider.isDefault && (
                <ActionButton tone="quiet" run={() => api.editProvider({ provider: provider.id, isDefault: true })}>
                  {t('provider.makeDefault')}
                </ActionButton>
              )}
              <EditButton name={provider.name} onClick={() => editing.edit(provider)} />
              <RemoveButton
                name={provider.name}
                consequence={t('provider.remove.consequence')}
                run={() => api.removeProvider({ provider: provider.id })}
              />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && <ProviderDialog provider={editing.item} onClose={editing.close} />}
    </Body>
  );
}
