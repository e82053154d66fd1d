import { KeySquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { AddButton } from '../ui/button.tsx';
import { ShownOnce } from '../ui/copy-field.tsx';
import { ConfirmButton, FormDialog } from '../ui/dialog.tsx';
import { Checkbox, NameField } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

export function Tokens(): ReactNode {
  const [adding, setAdding] = useParam('add');
  const namesOf = useStoreNames();
  const [value, setValue] = useState<string>();
  const create = async (values: Values): Promise<void> => {
    const stores = values.flag('limited') ? values.all('stores') : undefined;
    const token = await api.createToken({ name: values.text('name'), stores });
    setValue(token.value);
  };
  const add = <AddButton verb={t('token.add')} onClick={() => setAdding('1')} />;
  return (
    <Body narrow>
      <Section title={t('settings.tokens')} hint={t('tokens.hint')} actions={add}>
        <Rows query={useApi('listTokens', {})} icon={KeySquare} empty={t('tokens.empty')}>
          {({ id, name, user, stores, lastUsedAt }) => (
            <div key={id} className="item">
              <span className="grow">
                <strong>{name}</strong>
                <small>
                  {user} · {lastUsedAt ? t('token.used', { at: formatInstant(lastUsedAt) }) : t('token.unused')}
                </small>
                {stores && <small className="clip">MCP · {namesOf(stores)}</small>}
              </span>
              <ConfirmButton
                question={t('token.revoke.question', { name })}
                consequence={t('token.revoke.consequence')}
                verb={t('token.revoke')}
                run={() => api.revokeToken({ id })}
              >
                {t('token.revoke')}
              </ConfirmButton>
            </div>
          )}
        </Rows>
      </Section>
      {adding && (
        <FormDialog title={t('token.add')} verb={t('token.create')} submit={create} onClose={() => setAdding()}>
          <NameField />
          <TokenScope />
        </FormDialog>
      )}
      {value && (
        <ShownOnce
          title={t('token.yours')}
          hint={t('token.yours.hint')}
          value={value}
          onClose={() => setValue(undefined)}
        />
      )}
    </Body>
  );
}

function TokenScope(): ReactNode {
  const [limited, setLimited] = useState(false);
  return (
    <>
      <Checkbox
        name="limited"
        label={t('token.forAgent')}
        hint={t('token.forAgent.hint')}
        onChange={(event) => setLimited(event.target.checked)}
      />
      {limited && <StoreChecklist />}
    </>
  );
}
