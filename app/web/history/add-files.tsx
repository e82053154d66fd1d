import { type ReactNode, useState } from 'react';
import type { OutputOf } from '../../contract/client.ts';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { api, upload } from '../api/client.ts';
import { formatNumber, formatSpan } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useMarketplaceName } from '../stores/accounts.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Form, Options } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import type { Values } from '../ui/values.ts';
import { ReadFields, readOptionsOf, SHEET_TYPES } from './file-fields.tsx';

type HeldFile = OutputOf<'listHistorySources'>[number];
type Outcome = { name: string } & ({ added: OutputOf<'addToHistory'> } | { error: Error });

export function sourceFacts(
  { kind, rows, period, marketplaces }: HeldFile,
  marketplaceName: (code: string) => string,
): string {
  const count = t('history.rows', { count: rows, rows: formatNumber(rows) });
  return [t(`kind.${kind}`), ...marketplaces.map(marketplaceName), period && formatSpan(period), count]
    .filter(Boolean)
    .join(' · ');
}

function OutcomeNote(outcome: Outcome): ReactNode {
  const marketplaceName = useMarketplaceName();
  if ('error' in outcome)
    return (
      <Note level="error" role="alert" title={t('history.notAdded', { name: outcome.name })}>
        {outcome.error.message}
      </Note>
    );
  const { duplicate, warnings } = outcome.added;
  return (
    <Note
      level={warnings.length ? 'warning' : 'ok'}
      role="status"
      title={t(duplicate ? 'history.had' : 'history.added', { name: outcome.name })}
    >
      {[sourceFacts(outcome.added, marketplaceName), ...warnings].map((line) => (
        <p key={line}>{line}</p>
      ))}
    </Note>
  );
}

/** Each file is added or refused by itself. */
export function AddFiles({ store, onClose }: { store: Store; onClose: () => void }): ReactNode {
  const marketplaceName = useMarketplaceName();
  const everywhere = useApi('listPlatforms', {}).data?.flatMap(({ marketplaces }) =>
    marketplaces.map(({ code }) => code),
  );
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const add = async (values: Values): Promise<void> => {
    const [start, end] = [values.text('start'), values.text('end')];
    if (!start !== !end) throw new Error(t('history.bothDays'));
    const options = {
      ...readOptionsOf(values),
      marketplace: values.text('marketplace') || undefined,
      period: start ? `${start}..${end}` : undefined,
    };
    setOutcomes([]);
    for (const file of values.files('files')) {
      const outcome = await upload([file])
        .then(([id]) => api.addToHistory({ store: store.id, upload: id!, ...options }))
        .then(
          (added) => ({ added }),
          (error: Error) => ({ error }),
        );
      setOutcomes((earlier) => [...earlier, { name: file.name, ...outcome }]);
    }
  };
  return (
    <Dialog title={t('history.addTo', { store: store.name })} onClose={onClose}>
      <Form verb={t('history.addFiles')} submit={add}>
        <Field label={t('history.reports')} hint={t('history.reports.hint')}>
          <input type="file" name="files" accept={SHEET_TYPES} multiple required />
        </Field>
        <More label={t('history.unsaid')}>
          <Field label={t('history.marketplace')}>
            <select name="marketplace">
              <option value="">{t('history.asTheFileSays')}</option>
              <Options of={store.accounts.length ? store.accounts : (everywhere ?? [])} name={marketplaceName} />
            </select>
          </Field>
          <div className="columns">
            {(['start', 'end'] as const).map((side) => (
              <Field key={side} label={t(`period.${side}`)}>
                <input type="date" name={side} />
              </Field>
            ))}
          </div>
          <ReadFields />
        </More>
        {outcomes.map((outcome, place) => (
          <OutcomeNote key={place} {...outcome} />
        ))}
      </Form>
    </Dialog>
  );
}
