import { AppWindow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { AccountFields, type BrowserAccount, type ProfileImport } from '../../contract/backends.ts';
import type { Client } from '../../contract/client.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { AddButton, Button } from '../ui/button.tsx';
import { CheckAndSaveDialog, FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { Checkbox, Field, Options } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Loaded, Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { kindName, TextFields, textsFrom } from './fields.tsx';

interface DialogProps {
  onDone: (outcome: ProfileImport) => void;
  onClose: () => void;
}

export function BrowserAccounts(): ReactNode {
  const query = useApi('listBrowserAccounts', {});
  const editing = useEditing(query.data, (account) => account.id);
  const [outcome, setOutcome] = useState<ProfileImport>();
  const dialog: DialogProps = {
    onClose: editing.close,
    onDone: (result) => {
      setOutcome(result);
      editing.close();
    },
  };
  const add = <AddButton verb={t('accounts.connect')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('accounts.title')} hint={t('accounts.hint')} actions={add}>
        {outcome && (
          <Note role="status" level="ok" title={t('import.added', { count: outcome.added.length })}>
            {outcome.added.map(({ name }) => name).join(', ')}
          </Note>
        )}
        {outcome?.skipped.map(({ name, reason }, index) => (
          <Note key={index} level="warning" title={name}>
            {reason}
          </Note>
        ))}
        <Rows query={query} icon={AppWindow} empty={t('accounts.empty')}>
          {(account) => (
            <div key={account.id} className="item wrap">
              <span className="section-title">
                <strong>{account.name}</strong> <span className="tag">{kindName(account.kind)}</span>
                <small>
                  {account.address} · {t('accounts.stores', { count: account.storeIds.length })}
                </small>
              </span>
              <Button onClick={() => editing.edit(account)}>{t('accounts.import')}</Button>
              <RemoveButton
                name={account.name}
                consequence={t('accounts.remove.consequence')}
                run={() => api.removeBrowserAccount({ account: account.id })}
              />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && (editing.item ? <PickProfiles account={editing.item} {...dialog} /> : <Connect {...dialog} />)}
    </Body>
  );
}

function Connect(dialog: DialogProps): ReactNode {
  const backends = useApi('listBackends', {}).data?.filter(({ accountFields }) => accountFields.length) ?? [];
  const [kind = backends[0]?.kind, setKind] = useState<string>();
  const connect = (values: Values, client: Client): Promise<ProfileImport> =>
    client.connectBrowserAccount({
      kind: values.text('kind'),
      ...textsFrom(values, AccountFields.keyof().options),
      profiles: values.flag('all') ? undefined : [],
    });
  return (
    <CheckAndSaveDialog title={t('accounts.connect')} save={connect} {...dialog}>
      <Field label={t('store.browser')} hint={t('accounts.connect.hint')}>
        <select name="kind" onChange={(event) => setKind(event.target.value)} required>
          <Options of={backends.map((backend) => backend.kind)} name={kindName} />
        </select>
      </Field>
      <TextFields key={kind} fields={backends.find((backend) => backend.kind === kind)?.accountFields ?? []} />
      <Checkbox name="all" label={t('accounts.importAll')} defaultChecked />
    </CheckAndSaveDialog>
  );
}

function PickProfiles({ account: { id: account }, ...dialog }: DialogProps & { account: BrowserAccount }): ReactNode {
  return (
    <FormDialog
      title={t('accounts.import')}
      verb={t('import.verb')}
      submit={(values) => api.importBrowserProfiles({ account, profiles: values.all('profiles') })}
      {...dialog}
    >
      <Loaded query={useApi('listBrowserProfiles', { account }, { refetchOnWindowFocus: false })}>
        {(profiles) => (
          <div className="card checklist">
            {profiles.map(({ id, name, detail, storeId }) => (
              <Checkbox
                key={id}
                name="profiles"
                value={id}
                label={name}
                hint={storeId ? t('import.exists') : detail}
                disabled={storeId !== null}
              />
            ))}
          </div>
        )}
      </Loaded>
    </FormDialog>
  );
}
