import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Client } from '../../contract/client.ts';
import type { Connector } from '../../contract/connectors.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { HeadersField } from '../backends/choice.tsx';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { AddButton, EditButton } from '../ui/button.tsx';
import { CheckAndSaveDialog, RemoveButton } from '../ui/dialog.tsx';
import { editOf } from '../ui/edit.tsx';
import { Checkbox, Field, NameField } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Loaded, Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

export function Connectors(): ReactNode {
  const query = useApi('listConnectors', {});
  const editing = useEditing(query.data, (connector) => connector.id);
  const namesOf = useStoreNames();
  const add = <AddButton verb={t('connector.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('settings.connectors')} hint={t('connectors.hint')} actions={add}>
        <Rows query={query} icon={Plug} empty={t('connectors.empty')}>
          {(connector) => (
            <div key={connector.id} className="item">
              <span className="grow">
                <strong>{connector.name}</strong>
                <small>{[connector.origin, connector.description].filter(Boolean).join(' · ')}</small>
                <small className="clip">{namesOf(connector.stores)}</small>
              </span>
              <EditButton name={connector.name} onClick={() => editing.edit(connector)} />
              <RemoveButton
                name={connector.name}
                consequence={t('connector.remove.consequence')}
                run={() => api.removeConnector({ connector: connector.id })}
              />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && <ConnectorDialog connector={editing.item} onClose={editing.close} />}
    </Body>
  );
}

function ConnectorDialog({ connector, onClose }: { connector?: Connector; onClose: () => void }): ReactNode {
  const save = async (values: Values, client: Client): Promise<Connector> => {
    const fields = { description: values.text('description'), stores: values.all('stores') };
    const access = { url: values.text('url'), headers: values.pairs('headers', ':') };
    if (!connector) return client.addConnector({ ...fields, name: values.text('name'), access });
    const reads = values.flag('listed') ? values.all('reads') : connector.reads;
    const edit = editOf(connector, {
      ...fields,
      reads,
      access: access.url || access.headers ? { ...access, url: access.url || undefined } : undefined,
    });
    return client.editConnector({ connector: connector.id, ...edit });
  };
  return (
    <CheckAndSaveDialog
      title={connector ? t('editNamed', { name: connector.name }) : t('connector.add')}
      save={save}
      onClose={onClose}
    >
      {!connector && <NameField pattern="[\w\-]{1,40}" placeholder="erp" />}
      <Field label={t('connector.description')}>
        <input name="description" maxLength={500} defaultValue={connector?.description} />
      </Field>
      <Field label={t('live.address')} hint={t(connector ? 'connector.url.keep' : 'connector.url.hint')}>
        <input name="url" type="url" autoComplete="off" required={!connector} />
      </Field>
      <HeadersField />
      <StoreChecklist initial={connector?.stores} />
      {connector && <Reads connector={connector.id} />}
    </CheckAndSaveDialog>
  );
}

function Reads({ connector }: { connector: string }): ReactNode {
  return (
    <fieldset className="stack tight">
      <legend>{t('connector.reads')}</legend>
      <Loaded query={useApi('listConnectorTools', { connector }, { gcTime: 0, refetchOnWindowFocus: false })}>
        {(tools) => (
          <>
            <input type="hidden" name="listed" />
            {tools.map(({ name, description, isRead }) => (
              <Checkbox
                key={name}
                name="reads"
                value={name}
                label={name}
                hint={description.slice(0, 200)}
                defaultChecked={isRead}
              />
            ))}
          </>
        )}
      </Loaded>
    </fieldset>
  );
}
