import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type BackendChoice, BackendFields } from '../../contract/backends.ts';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, NamedOptions, Options } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { backendInWords, kindName, TextFields, textsFrom } from './fields.tsx';

export function BackendChoiceFields({ initial = 'chrome' }: { initial?: string }): ReactNode {
  const [kind, setKind] = useState(initial);
  const backends = useApi('listBackends', {}).data;
  const fields = backends?.find((backend) => backend.kind === kind)?.fields ?? [];
  const takes = (name: string): boolean => fields.some((field) => field.name === name);
  return (
    <>
      <Field label={t('store.browser')}>
        <select name="kind" value={kind} onChange={(event) => setKind(event.target.value)}>
          <Options of={backends?.map((backend) => backend.kind) ?? [kind]} name={kindName} />
        </select>
      </Field>
      <TextFields key={kind} fields={fields} />
      {takes('headers') && <HeadersField />}
      {takes('account') && <ProfileFields key={`${kind} profile`} kind={kind} />}
    </>
  );
}

export function HeadersField(): ReactNode {
  return (
    <Field label={t('headers')} hint={t('headers.hint')}>
      <textarea name="headers" className="mono" spellCheck={false} autoComplete="off" />
    </Field>
  );
}

function ProfileFields({ kind }: { kind: string }): ReactNode {
  const accounts = useApi('listBrowserAccounts', {}).data?.filter((account) => account.kind === kind) ?? [];
  const [account = accounts[0]?.id ?? '', setAccount] = useState<string>();
  const profiles = useApi('listBrowserProfiles', { account }, { enabled: !!account, refetchOnWindowFocus: false });
  if (!account) {
    return (
      <Link href="/settings/browsers?add=1" className="button">
        {t('accounts.connect')}
      </Link>
    );
  }
  return (
    <>
      <Field label={t('card.account')}>
        <select name="account" value={account} onChange={(event) => setAccount(event.target.value)}>
          <NamedOptions of={accounts} />
        </select>
      </Field>
      <Loaded query={profiles}>
        {(list) => (
          <Field label={t('backend.profile')}>
            <select name="profile" required>
              <option value="" />
              <NamedOptions of={list.map((profile) => ({ ...profile, disabled: profile.storeId !== null }))} />
            </select>
          </Field>
        )}
      </Loaded>
    </>
  );
}

export function backendFrom(values: Values): BackendChoice {
  const names = BackendFields.omit({ headers: true }).keyof().options;
  return { kind: values.text('kind'), ...textsFrom(values, names), headers: values.pairs('headers', ':') };
}

export function StoreBackend({ store: { id, backend } }: { store: Store }): ReactNode {
  const [changing, setChanging] = useParam('backend');
  const change = <Button onClick={() => setChanging('1')}>{t('backend.change')}</Button>;
  return (
    <Section title={t('store.browser')} hint={backendInWords(backend)} actions={change}>
      {changing && <ChangeBackend id={id} backend={backend} onClose={() => setChanging()} />}
    </Section>
  );
}

function ChangeBackend({ id, backend, onClose }: Pick<Store, 'id' | 'backend'> & { onClose: () => void }): ReactNode {
  const [expected] = useState({ backend });
  return (
    <FormDialog
      title={t('backend.change')}
      submit={async (values) => api.editStore({ store: id, backend: backendFrom(values), expected })}
      onClose={onClose}
    >
      <p className="muted">{t('backend.change.hint')}</p>
      <BackendChoiceFields initial={backend.kind} />
    </FormDialog>
  );
}
