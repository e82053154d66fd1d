import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Secret } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { AddButton, EditButton } from '../ui/button.tsx';
import { FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { Checkbox, Field } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

export function Secrets({ store }: { store: string }): ReactNode {
  const isAdmin = useIsAdmin();
  const query = useApi('listSecrets', { store });
  const editing = useEditing(query.data, (secret) => secret.name);
  const add = isAdmin && <AddButton verb={t('secret.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('store.secrets')} hint={t('secrets.hint')} actions={add}>
        <Rows query={query} icon={KeyRound} empty={t('secrets.empty')}>
          {(secret) => (
            <div key={secret.name} className="item">
              <span className="grow">
                <strong className="mono">{secret.name}</strong> {secret.totp && <span className="tag">TOTP</span>}
                <small className="clip">{secret.sites.join(', ')}</small>
              </span>
              <Time at={secret.updatedAt} />
              {isAdmin && (
                <>
                  <EditButton name={secret.name} onClick={() => editing.edit(secret)} />
                  <RemoveButton
                    name={secret.name}
                    consequence={t('secret.remove.consequence')}
                    run={() => api.removeSecret({ store, name: secret.name })}
                  />
                </>
              )}
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && (
        <SecretDialog store={store} secret={editing.item} taken={query.data ?? []} onClose={editing.close} />
      )}
    </Body>
  );
}

function SecretDialog({
  store,
  secret,
  taken,
  onClose,
}: {
  store: string;
  secret?: Secret;
  taken: Secret[];
  onClose: () => void;
}): ReactNode {
  const save = async (values: Values): Promise<Secret> => {
    const name = secret?.name ?? values.text('name');
    if (!secret && taken.some((other) => other.name === name)) throw new Error(t('nameTaken', { name }));
    if (secret && secret.totp !== values.flag('totp') && !values.raw('value')) throw new Error(t('secret.value.again'));
    return api.setSecret({
      store,
      name,
      value: values.raw('value') || undefined,
      sites: values.list('sites'),
      totp: values.flag('totp'),
      expected: { updatedAt: secret?.updatedAt ?? null },
    });
  };
  return (
    <FormDialog
      title={secret ? t('editNamed', { name: secret.name }) : t('secret.add')}
      submit={save}
      onClose={onClose}
    >
      {!secret && (
        <Field label={t('name')} hint={t('secret.name.hint')}>
          <input name="name" pattern="[\w.\-]{1,64}" autoComplete="off" required />
        </Field>
      )}
      <Field label={t('secret.value')} hint={t(secret ? 'secret.value.keep' : 'secret.value.hint')}>
        <input name="value" type="password" autoComplete="new-password" required={!secret} />
      </Field>
      <Checkbox name="totp" label={t('secret.totp')} hint={t('secret.totp.hint')} defaultChecked={secret?.totp} />
      <Field label={t('secret.sites')} hint={t('secret.sites.hint')}>
        <textarea name="sites" className="mono" spellCheck={false} defaultValue={secret?.sites.join('\n')} required />
      </Field>
    </FormDialog>
  );
}
