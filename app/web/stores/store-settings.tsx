import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { StoreBackend } from '../backends/choice.tsx';
import { StoreAutonomy } from '../changes/autonomy.tsx';
import { t } from '../i18n/index.ts';
import { RunFields, runChoicesFrom } from '../tasks/run-fields.tsx';
import { CopyField } from '../ui/copy-field.tsx';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import type { Values } from '../ui/values.ts';
import { IdentityFields, identityFrom } from './identity.tsx';

export function StoreSettings({ store }: { store: Store }): ReactNode {
  const save = (values: Values): Promise<Store> => {
    const { provider = null, model = null, limits } = runChoicesFrom(values);
    return api.editStore({ store: store.id, ...identityFrom(values), provider, model, limits });
  };
  const consequence = t(store.backend.ownsProfile ? 'store.remove.consequence' : 'store.remove.keepsProfile');
  const remove = (
    <ConfirmButton
      question={t('removeQuestion', { name: store.name })}
      consequence={consequence}
      verb={t('remove')}
      run={() => api.removeStore({ store: store.id })}
      onDone={() => navigate('/stores', { replace: true })}
    >
      {t('store.remove')}
    </ConfirmButton>
  );
  return (
    <Body narrow>
      <Loaded query={useApi('listProviders', {})}>
        {(providers) => (
          <Form submit={save}>
            <IdentityFields store={store} />
            <RunFields providers={providers} initial={store} />
          </Form>
        )}
      </Loaded>
      <StoreAutonomy store={store} />
      <StoreBackend store={store} />
      <Section title={t('store.wrapper')} hint={t('store.wrapper.hint')}>
        <CopyField label={t('store.wrapper')} value={store.wrapper} />
      </Section>
      <Section title={t('store.remove')} hint={consequence} actions={remove} />
    </Body>
  );
}
