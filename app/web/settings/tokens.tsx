import { KeySquare, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { Button } from '../ui/button.tsx';
import { ConfirmButton, FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Field } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { ShownOnce } from './shown-once.tsx';

export function Tokens(): ReactNode {
  const [adding, setAdding] = useParam('add');
  const namesOf = useStoreNames();
  const [value, setValue] = useState<string>();
  const create = async (values: Values): Promise<void> => {
    const stores = values.flag('limited') ? values.all('stores') : undefined;
    const token = await api.createToken({ name: values.text('name'), stores });
    setValue(token.value);
  };
  const add = (
    <Button icon={Plus} onClick={() => setAdding('1')}>
      {t('token.add')}
    </Button>
  );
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
          <Field label={t('name')}>
            <input name="name" maxLength={200} autoComplete="off" required />
          </Field>
          <Reach />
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

function Reach(): ReactNode {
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
