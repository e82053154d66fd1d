import { ArrowRightLeft, CircleCheck, CircleDashed, Server, Unplug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Worker } from '../../contract/workers.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useStoreNames } from '../stores/store-picker.tsx';
import { AddButton, Button } from '../ui/button.tsx';
import { ShownOnce } from '../ui/copy-field.tsx';
import { FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { Field, NamedOptions, NameField } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

const LOOKS = { ready: ['ok', CircleCheck], starting: ['warning', CircleDashed], away: ['warning', Unplug] } as const;

export function Workers(): ReactNode {
  const query = useApi('listWorkers', {});
  const [adding, setAdding] = useParam('add');
  const [moving, setMoving] = useParam('move');
  const [token, setToken] = useState<string>();
  const add = async (values: Values): Promise<void> =>
    setToken((await api.addWorker({ name: values.text('name') })).token);
  const actions = (
    <>
      {Boolean(query.data?.length) && (
        <Button icon={ArrowRightLeft} onClick={() => setMoving('1')}>
          {t('worker.move')}
        </Button>
      )}
      <AddButton verb={t('worker.add')} onClick={() => setAdding('1')} />
    </>
  );
  return (
    <Body narrow>
      <Section title={t('settings.workers')} hint={t('workers.hint')} actions={actions}>
        <Rows query={query} icon={Server} empty={t('workers.empty')}>
          {(worker) => <WorkerRow key={worker.id} worker={worker} />}
        </Rows>
      </Section>
      {adding && (
        <FormDialog title={t('worker.add')} verb={t('worker.add')} submit={add} onClose={() => setAdding()}>
          <NameField />
        </FormDialog>
      )}
      {moving && query.data && <MoveDialog workers={query.data} onClose={() => setMoving()} />}
      {token && (
        <ShownOnce
          title={t('worker.token')}
          hint={t('worker.token.hint')}
          value={token}
          onClose={() => setToken(undefined)}
        />
      )}
    </Body>
  );
}

function WorkerRow({ worker }: { worker: Worker }): ReactNode {
  const { id, name, status, problem, host, lastSeenAt, running, slots, openBrowsers, stores } = worker;
  const namesOf = useStoreNames();
  const [tone, Icon] = LOOKS[status];
  const absence = lastSeenAt ? t('worker.lastSeen', { at: formatInstant(lastSeenAt) }) : t('worker.neverSeen');
  return (
    <div className="item wrap">
      <span className="grow">
        <strong>{name}</strong>
        <small>
          {status === 'away' ? absence : [host, t('worker.load', { running, slots, openBrowsers })].join(' · ')}
        </small>
        <small>{stores.length ? namesOf(stores) : t('worker.noStores')}</small>
        {problem && <small>{problem}</small>}
      </span>
      <span className={`status ${tone}`}>
        <Icon /> {t(`worker.${status}`)}
      </span>
      <RemoveButton
        name={name}
        consequence={t('worker.remove.consequence')}
        run={() => api.removeWorker({ worker: id })}
      />
    </div>
  );
}

function MoveDialog({ workers, onClose }: { workers: Worker[]; onClose: () => void }): ReactNode {
  const stores = useApi('listStores', {}).data ?? [];
  const placeOf = (store: string): string =>
    workers.find((worker) => worker.stores.includes(store))?.name ?? t('worker.here');
  const move = (values: Values): Promise<unknown> =>
    api.moveStore({ store: values.text('store'), worker: values.text('worker') || null });
  return (
    <FormDialog title={t('worker.move')} verb={t('worker.move')} submit={move} onClose={onClose}>
      <Field label={t('worker.move.store')} hint={t('worker.move.hint')}>
        <select name="store" required>
          <NamedOptions of={stores.map(({ id, name }) => ({ id, name: `${name} · ${placeOf(id)}` }))} />
        </select>
      </Field>
      <Field label={t('worker.move.to')}>
        <select name="worker">
          <NamedOptions of={workers.map((worker) => ({ ...worker, disabled: worker.status === 'away' }))} />
          <option value="">{t('worker.here')}</option>
        </select>
      </Field>
    </FormDialog>
  );
}
