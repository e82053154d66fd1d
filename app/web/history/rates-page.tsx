import { ArrowLeftRight, RefreshCw, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Rates } from '../../contract/history.ts';
import { useApi } from '../api/cache.ts';
import { api, upload } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { formatDay, formatSpan } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { StoreOptions, useStoreOf } from '../stores/store-picker.tsx';
import { ActionButton, AddButton, Button } from '../ui/button.tsx';
import { FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { Body, Page, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { CurrencyOptions } from './currencies.tsx';

function equation({ base, quote, rate }: Rates['pegs'][number]): string {
  return `1 ${base} = ${rate} ${quote}`;
}

function AddRate({ onClose }: { onClose: () => void }): ReactNode {
  const save = (values: Values): Promise<unknown> => {
    const pair = { base: values.text('base'), quote: values.text('quote') };
    return api.setRate({
      ...pair,
      rate: values.text('rate'),
      from: values.text('from'),
      store: values.text('store') || undefined,
    });
  };
  const currency = (name: 'base' | 'quote', usual: string): ReactNode => (
    <Field label={t(`rates.${name}`)}>
      <select name={name} defaultValue={usual}>
        <CurrencyOptions />
      </select>
    </Field>
  );
  return (
    <FormDialog title={t('business.addRate')} verb={t('save')} submit={save} onClose={onClose}>
      <div className="columns equation">
        {currency('base', 'USD')}
        <Field label={t('rates.rate')}>
          <input type="number" name="rate" required min={0.000001} max={9_999_999} step="any" inputMode="decimal" />
        </Field>
        {currency('quote', 'CNY')}
      </div>
      <Field label={t('period.start')} hint={t('rates.from.hint')}>
        <input type="date" name="from" required />
      </Field>
      <Field label={t('task.store')}>
        <select name="store">
          <option value="">{t('allStores')}</option>
          <StoreOptions />
        </select>
      </Field>
    </FormDialog>
  );
}

function OwnRates({ own }: Rates): ReactNode {
  const [isAdmin, storeOf, [adding, setAdding]] = [useIsAdmin(), useStoreOf(), useParam('add')];
  const add = <AddButton verb={t('business.addRate')} onClick={() => setAdding('1')} />;
  return (
    <Section title={t('rates.own')} hint={t(isAdmin ? 'rates.own.hint' : 'rates.adminOnly')} actions={isAdmin && add}>
      <div className="card list">
        {own.map((rate) => {
          const { base, quote, from, store } = rate;
          return (
            <div key={[base, quote, from, store].join()} className="item">
              <span className="grow">
                {equation(rate)}
                <small>
                  {t('costs.since', { day: formatDay(from, { year: 'numeric' }) })} ·{' '}
                  {store ? storeOf(store)?.name : t('allStores')}
                </small>
              </span>
              {isAdmin && (
                <RemoveButton
                  name={equation(rate)}
                  consequence={t('rates.remove.hint')}
                  run={() => api.removeRate({ base, quote, from, store: store ?? undefined })}
                />
              )}
            </div>
          );
        })}
        {own.length === 0 && <Empty icon={ArrowLeftRight} title={t('rates.none')} />}
      </div>
      {adding && isAdmin && <AddRate onClose={() => setAdding()} />}
    </Section>
  );
}

function BankRates({ ecb }: Rates): ReactNode {
  const [isAdmin, [importing, setImporting]] = [useIsAdmin(), useParam('import')];
  const send = async (values: Values): Promise<unknown> =>
    api.importRates({ upload: (await upload(values.files('file')))[0]! });
  return (
    <Section title={t('rate.ecb')} hint={t('rates.ecb.hint')}>
      <div className="card item wrap">
        <span className="grow">
          {ecb ? formatSpan({ start: ecb.first, end: ecb.last }) : t('rates.notFetched')}
          {ecb && <small>{t(ecb.updatesDaily ? 'rates.daily' : 'rates.notDaily')}</small>}
        </span>
        {isAdmin && (
          <div className="row">
            {ecb?.updatesDaily ? (
              <ActionButton run={() => api.updateRates({ daily: false })}>{t('rates.stop')}</ActionButton>
            ) : (
              <ActionButton tone="primary" icon={RefreshCw} run={() => api.updateRates({})}>
                {t('rates.fetch')}
              </ActionButton>
            )}
            <Button icon={Upload} onClick={() => setImporting('1')}>
              {t('rates.import')}
            </Button>
          </div>
        )}
      </div>
      {importing && isAdmin && (
        <FormDialog title={t('rates.import')} verb={t('rates.import')} submit={send} onClose={() => setImporting()}>
          <Field label={t('business.file')} hint={t('rates.import.hint')}>
            <input type="file" name="file" accept=".zip,.csv" required />
          </Field>
        </FormDialog>
      )}
    </Section>
  );
}

export function RatesPage(): ReactNode {
  return (
    <Page title={t('rates.title')} parent={{ href: '/business', label: t('nav.business') }}>
      <Body narrow>
        <Loaded query={useApi('listRates', {})}>
          {(rates) => (
            <>
              <BankRates {...rates} />
              <OwnRates {...rates} />
              <Section title={t('rates.pegs')} hint={t('rates.pegs.hint')}>
                <div className="row">
                  {rates.pegs.map((peg) => (
                    <span key={peg.quote} className="tag">
                      {equation(peg)}
                    </span>
                  ))}
                </div>
              </Section>
            </>
          )}
        </Loaded>
      </Body>
    </Page>
  );
}
