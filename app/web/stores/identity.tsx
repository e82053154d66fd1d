import type { ReactNode } from 'react';
import type { Store } from '../../contract/stores.ts';
import { t } from '../i18n/index.ts';
import { Field, NameField } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';
import { MarketplaceFields } from './accounts.tsx';

export function IdentityFields({ store }: { store?: Store }): ReactNode {
  return (
    <>
      <NameField defaultValue={store?.name} />
      <MarketplaceFields initial={store?.accounts} />
      <Field label={t('store.tags')} hint={t('store.tags.hint')}>
        <input name="tags" defaultValue={store?.tags.join(', ')} />
      </Field>
      <Field label={t('store.context')} hint={t('store.context.hint')}>
        <textarea name="context" defaultValue={store?.context} />
      </Field>
    </>
  );
}

export function identityFrom(values: Values): Pick<Store, 'name' | 'accounts' | 'tags' | 'context'> {
  return {
    name: values.text('name'),
    accounts: values.all('accounts'),
    tags: values.list('tags', /[,，]/),
    context: values.text('context'),
  };
}
