import { Plug, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Connection, ConnectionService } from '../../contract/connections.ts';
import { useApi } from '../api/cache.ts';
import { api, cancellableApi } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { CopyField } from '../ui/copy-field.tsx';
import { Dialog, RemoveButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Checkbox, Field, Form } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { useMarketplaceName } from './accounts.tsx';

const LEVELS = { working: 'ok', expiring: 'warning', refused: 'error' } as const;

export function Connections({ store }: { store: string }): ReactNode {
  const isAdmin = useIsAdmin();
  const [services, query] = [useApi('listConnectionServices', {}), useApi('listConnections', { store })];
  const [connecting, setConnecting] = useParam('connect');
  const chosen = services.data?.find(({ id }) => id === connecting);
  const sync = !!query.data?.length && (
    <ActionButton icon={RefreshCw} run={() => api.syncHistory({ store })} onDone={({ id }) => navigate(`/tasks/${id}`)}>
      {t('connection.sync')}
    </ActionButton>
  );
  const card = (service: ConnectionService, all: Connection[]): ReactNode => {
    const own = all.filter((each) => each.service === service.id);
    return (
      <section key={service.id} className="card list" aria-label={service.name}>
        <div className="item">
          <span className="grow">
            <strong>{service.name}</strong>
            <small>{service.gives}</small>
          </span>
          {isAdmin && (
            <Button icon={Plug} onClick={() => setConnecting(service.id)}>
              {t(own.length ? 'connection.again' : 'connection.connect')}
            </Button>
          )}
        </div>
        {own.map((connection) => (
          <div key={connection.id} className="item">
            <ConnectionFacts connection={connection} />
            {isAdmin && (
              <RemoveButton
                name={connection.accountName}
                consequence={t('connection.remove.consequence')}
                run={() => api.disconnectMarketplace({ id: connection.id })}
              />
            )}
          </div>
        ))}
      </section>
    );
  };
  return (
    <Body narrow>
      <Section title={t('store.connections')} hint={t('connections.hint')} actions={sync}>
        <Loaded query={services}>
          {(known) => <Loaded query={query}>{(all) => known.map((service) => card(service, all))}</Loaded>}
        </Loaded>
      </Section>
      {chosen && isAdmin && <ConnectDialog store={store} service={chosen} onClose={() => setConnecting()} />}
    </Body>
  );
}

/** The account and the countries that a connection opens. */
function ConnectionFacts({ connection }: { connection: Connection }): ReactNode {
  const { account, accountName, marketplaces, status, problem, warning, expires, syncedAt, endpoint } = connection;
  const nameOf = useMarketplaceName();
  return (
    <div className="stack tight grow">
      <Facts
        facts={[
          [t('connection.account'), account === accountName ? account : `${accountName} (${account})`],
          [t('connection.countries'), marketplaces.map(nameOf).join(', ')],
          [
            t('connection.status'),
            <span key="status" className={`status ${LEVELS[status]}`}>
              {t(`connection.${status}`)}
            </span>,
          ],
          [t('connection.expires'), expires],
          [t('connection.synced'), syncedAt ? <Time key="at" at={syncedAt} /> : t('connection.synced.soon')],
          [t('connection.endpoint'), endpoint],
        ]}
      />
      {warning && <Note level="warning">{warning}</Note>}
      {problem && <Note level="error">{problem}</Note>}
    </div>
  );
}

function ConnectDialog({
  store,
  service,
  onClose,
}: {
  store: string;
  service: ConnectionService;
  onClose: () => void;
}): ReactNode {
  const [made, setMade] = useState<Connection>();
  const [clientId, setClientId] = useState('');
  const connect = (values: Values, signal: AbortSignal): Promise<Connection> => {
    const credentials = Object.fromEntries(service.fields.map(({ name }) => [name, values.text(name)]));
    const [marketplace, expires, endpoint] = ['marketplace', 'expires', 'endpoint'].map(
      (name) => values.text(name) || undefined,
    );
    return cancellableApi(signal).connectMarketplace({
      store,
      service: service.id,
      credentials,
      marketplace,
      expires,
      endpoint,
      shared: values.flag('shared'),
    });
  };
  const form = (
    <Form verb={t('checkAndSave')} submit={connect} onDone={setMade} onCancel={onClose} cancellable>
      <div className="markdown">
        <ol>
          {service.steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
      </div>
      {service.fields.map(({ name, label, isSecret, isOptional }) => (
        <div key={name} className="stack tight">
          <Field label={label}>
            <input
              name={name}
              type={isSecret ? 'password' : 'text'}
              autoComplete={isSecret ? 'new-password' : 'off'}
              spellCheck={false}
              required={!isOptional}
              onChange={({ target }) => name === 'clientId' && setClientId(target.value.trim())}
            />
          </Field>
          {name === 'clientId' && clientId && service.consentUrl && (
            <>
              <small>{t('connection.consent')}</small>
              <CopyField
                label={t('connection.consent')}
                value={service.consentUrl.replace('{clientId}', encodeURIComponent(clientId))}
              />
            </>
          )}
        </div>
      ))}
      {service.expiresAfterDays !== null && (
        <Field label={t('connection.expires')} hint={t('connection.expires.hint', { days: service.expiresAfterDays })}>
          <input name="expires" type="date" />
        </Field>
      )}
      <Checkbox name="shared" label={t('connection.shared')} />
      <More>
        <Field label={t('connection.only')} hint={t('connection.only.hint')}>
          <input name="marketplace" maxLength={40} autoComplete="off" />
        </Field>
        <Field label={t('connection.endpoint')} hint={t('connection.endpoint.hint')}>
          <input name="endpoint" type="url" autoComplete="off" />
        </Field>
      </More>
    </Form>
  );
  return (
    <Dialog title={t('connection.title', { name: service.name })} onClose={onClose}>
      {made ? (
        <div className="stack">
          <Note level="ok" role="status">
            {t('connection.made')}
          </Note>
          <ConnectionFacts connection={made} />
          <div className="row form-actions">
            <Button tone="primary" onClick={onClose}>
              {t('connection.done')}
            </Button>
          </div>
        </div>
      ) : (
        form
      )}
    </Dialog>
  );
}
