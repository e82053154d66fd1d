import { Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Client } from '../../contract/client.ts';
import type { Provider, ProviderPreset } from '../../contract/providers.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatUsd } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, AddButton, EditButton } from '../ui/button.tsx';
import { CheckAndSaveDialog, RemoveButton } from '../ui/dialog.tsx';
import { editOf } from '../ui/edit.tsx';
import { Field, NameField, Options } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { PriceFields, pricesFrom } from './price-fields.tsx';

function priceOf({ prices, model }: Provider): string {
  const price = prices[model];
  return price
    ? t('provider.price', { input: formatUsd(price.input), output: formatUsd(price.output) })
    : t('provider.noPrice');
}

export function Providers(): ReactNode {
  const query = useApi('listProviders', {});
  const editing = useEditing(query.data, (provider) => provider.id);
  const add = <AddButton verb={t('provider.add')} onClick={editing.add} />;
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

function ProviderDialog({ provider, onClose }: { provider?: Provider; onClose: () => void }): ReactNode {
  const presets = useApi('listProviderPresets', {}).data ?? [];
  const [preset, setPreset] = useState<ProviderPreset>();
  const start = provider ?? (preset && { ...preset, model: preset.models[0] });
  const save = (values: Values, client: Client): Promise<Provider> => {
    const fields = {
      name: values.text('name'),
      baseUrl: values.text('baseUrl'),
      model: values.text('model'),
      prices: pricesFrom(values),
    };
    const key = values.text('key');
    return provider
      ? client.editProvider({
          provider: provider.id,
          ...editOf(provider, { ...fields, key: key || undefined }),
        })
      : client.addProvider({ ...fields, key });
  };
  return (
    <CheckAndSaveDialog
      title={provider ? t('editNamed', { name: provider.name }) : t('provider.add')}
      save={save}
      onClose={onClose}
    >
      {!provider && (
        <Field label={t('provider.preset')}>
          <select onChange={(event) => setPreset(presets.find(({ name }) => name === event.target.value))}>
            <option>{t('provider.custom')}</option>
            <Options of={presets.map(({ name }) => name)} name={String} />
          </select>
        </Field>
      )}
      <div key={preset?.name} className="stack">
        <div className="columns">
          <NameField defaultValue={start?.name} />
          <Field label={t('run.model')}>
            <input name="model" list="models" autoComplete="off" defaultValue={start?.model} required />
          </Field>
        </div>
        <datalist id="models">
          {preset?.models.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <Field label={t('provider.baseUrl')} hint={t('provider.baseUrl.hint')}>
          <input name="baseUrl" type="url" defaultValue={start?.baseUrl} required />
        </Field>
      </div>
      <Field label={t('provider.key')} hint={t(provider ? 'provider.key.keep' : 'provider.key.hint')}>
        <input name="key" type="password" autoComplete="new-password" required={!provider} />
      </Field>
      <PriceFields prices={provider?.prices ?? {}} />
    </CheckAndSaveDialog>
  );
}
