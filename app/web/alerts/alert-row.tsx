import { ArrowRight, BellRing, ChevronRight, EyeOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type Alert, type MergedAlert, placeOf } from '../../contract/alerts.ts';
import { api } from '../api/client.ts';
import { formatInstant, formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { useDraft } from '../ui/draft.ts';
import { Time } from '../ui/time.tsx';

const SNOOZE_DAYS = [1, 7] as const;
const STORES_SHOWN = 4;
const ITEMS_SHOWN = 12;

/** One alert, in all the stores that have it. */
export function AlertRow({ alerts }: { alerts: MergedAlert }): ReactNode {
  const [open, setOpen] = useState(false);
  const [{ kind, summary, storeName, openedAt }] = alerts;
  const [shown, setShown] = useState(STORES_SHOWN);
  const byPlace = alerts.toSorted((a, b) => placeOf(a).localeCompare(placeOf(b)));
  const stores = new Set(alerts.map(({ storeId }) => storeId)).size;
  return (
    <details className="inbox-row" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="item">
        <span className={`status kind ${kind === 'unchecked' ? 'error' : 'warning'}`}>
          {kind === 'unchecked' ? <EyeOff /> : <BellRing />}{' '}
          {t(kind === 'unchecked' ? 'alerts.unchecked' : 'kind.alert')}
        </span>
        <span className="clip grow lead">{open ? alerts[0].raisedBy : summary}</span>
        <span className="clip muted where">{stores > 1 ? t('alerts.stores', { count: stores }) : storeName}</span>
        <Time at={openedAt} />
        <ChevronRight className="chevron" />
      </summary>
      {open && (
        <div className="stack tight">
          {byPlace.slice(0, shown).map((alert) => (
            <InStore key={alert.id} alert={alert} isAlone={alerts.length === 1} />
          ))}
          {alerts.length > shown && (
            <Button tone="quiet" onClick={() => setShown(shown + STORES_SHOWN * 10)}>
              {t('alerts.more', { count: alerts.length - shown })}
            </Button>
          )}
          <Decisions alerts={alerts} />
        </div>
      )}
    </details>
  );
}

function stateInWords({ closedAt, dismissedBy, snoozedUntil, checkedAt }: Alert): string {
  if (closedAt) return t('alerts.closedAt', { at: formatInstant(closedAt) });
  if (dismissedBy) return t('alerts.dismissedBy', { name: dismissedBy });
  if (snoozedUntil) return t('alerts.snoozedUntil', { at: formatInstant(snoozedUntil) });
  return t('alerts.checkedAt', { at: formatInstant(checkedAt) });
}

function InStore({ alert, isAlone }: { alert: Alert; isAlone: boolean }): ReactNode {
  const { id, summary, figures, items, itemCount, link, state } = alert;
  return (
    <div className="alert-store" role="group" aria-label={placeOf(alert)}>
      <p>
        <strong>{placeOf(alert)}</strong> {summary}
      </p>
      {figures.length > 0 && (
        <dl className="alert-figures">
          {figures.map(({ label, value }, index) => (
            <div key={index}>
              <dt className="muted">{label}</dt>
              <dd>{typeof value === 'number' ? formatNumber(value, { maximumFractionDigits: 4 }) : value}</dd>
            </div>
          ))}
        </dl>
      )}
      {itemCount > 0 && (
        <div className="row alert-items">
          {items.slice(0, ITEMS_SHOWN).map((item) => (
            <span key={item} className="tag">
              {item}
            </span>
          ))}
          {itemCount > ITEMS_SHOWN && (
            <span className="muted">{t('alerts.more', { count: itemCount - ITEMS_SHOWN })}</span>
          )}
        </div>
      )}
      <div className="row">
        {link && (
          <Link href={link} className="status accent">
            {t('alerts.act')} <ArrowRight />
          </Link>
        )}
        {alert.kind === 'finding' && alert.storeId && state === 'open' && <ToAgent alert={alert} />}
        <small className="grow">{stateInWords(alert)}</small>
        {!isAlone && state === 'open' && (
          <ActionButton tone="quiet" run={() => api.dismissAlerts({ ids: [id] })}>
            {t('dismiss')}
          </ActionButton>
        )}
      </div>
    </div>
  );
}

/** It only fills in the form, after anything that has been typed there. */
function ToAgent({ alert }: { alert: Alert }): ReactNode {
  const [typed, setDraft] = useDraft('new-task');
  const found = [alert.marketplace, alert.summary, alert.items.join(', ')].filter(Boolean).join(' · ');
  const goal = t('alerts.goal', { found: JSON.stringify(found) });
  return (
    <Link
      href={`/tasks/new?store=${alert.storeId}`}
      className="status accent"
      onClick={() => typed?.includes(goal) || setDraft([typed, goal].filter(Boolean).join('\n\n'))}
    >
      {t('alerts.toAgent')} <ArrowRight />
    </Link>
  );
}

function Decisions({ alerts }: { alerts: MergedAlert }): ReactNode {
  const ids = alerts.map(({ id }) => id);
  const [{ state }] = alerts;
  if (state === 'closed') return null;
  return (
    <div className="row">
      {state === 'open' ? (
        <>
          <ActionButton run={() => api.dismissAlerts({ ids })}>
            {t(ids.length > 1 ? 'alerts.dismissAll' : 'dismiss')}
          </ActionButton>
          {SNOOZE_DAYS.map((days) => (
            <ActionButton key={days} run={() => api.snoozeAlerts({ ids, days })}>
              {t(`alerts.snooze.${days}`)}
            </ActionButton>
          ))}
        </>
      ) : (
        <ActionButton run={() => api.restoreAlerts({ ids })}>{t('alerts.restore')}</ActionButton>
      )}
    </div>
  );
}
