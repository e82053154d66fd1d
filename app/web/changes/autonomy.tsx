import type { ReactNode } from 'react';
import { Autonomy } from '../../contract/actions.ts';
import type { Store, StoreChanges } from '../../contract/stores.ts';
import { api } from '../api/client.ts';
import { asPercent, asShare } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { EditForm } from '../ui/edit.tsx';
import { Checkbox, Field, Options } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import type { Values } from '../ui/values.ts';

/** For a task or a schedule, which can only lower its store's level. */
export function LowerAutonomy({ initial }: { initial?: Autonomy }): ReactNode {
  return (
    <Field label={t('autonomy')} hint={t('autonomy.lower.hint')}>
      <select name="autonomy" defaultValue={initial}>
        <option value="">{t('autonomy.asStore')}</option>
        <Options of={Autonomy.options.slice(0, -1)} name={(level) => t(`autonomy.${level}`)} />
      </select>
    </Field>
  );
}

export function autonomyFrom(values: Values): Autonomy | undefined {
  return Autonomy.safeParse(values.text('autonomy')).data;
}

export function amountsFrom(values: Values, name: string): Record<string, number> | undefined {
  const entries = values.list(name).map((line) => {
    const [, currency, amount] = /^([a-z]{3})\s*(\d+(?:\.\d+)?)$/i.exec(line) ?? [];
    if (!currency) throw new Error(t('limits.badAmount', { line }));
    return [currency.toUpperCase(), Number(amount)];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function linesOf(amounts: Record<string, number> = {}): string {
  return Object.entries(amounts)
    .map((entry) => entry.join(' '))
    .join('\n');
}

function levelAndLimitsFrom(values: Values): StoreChanges {
  const percent = values.number('maxStep');
  const changeLimits = {
    maxStep: percent && asShare(percent),
    rowsPerDay: values.number('rowsPerDay'),
    priceFloor: amountsFrom(values, 'priceFloor'),
    addedBudgetPerDay: amountsFrom(values, 'addedBudgetPerDay'),
  };
  return { autonomy: autonomyFrom(values), changeLimits };
}

export function StoreAutonomy({ store }: { store: Store }): ReactNode {
  return (
    <Section title={t('autonomy')} hint={t('autonomy.hint')}>
      <EditForm record={store} read={levelAndLimitsFrom} save={(edit) => api.editStore({ store: store.id, ...edit })}>
        {({ autonomy, changeLimits: limits }) => (
          <>
            <div className="card padded stack tight" role="radiogroup" aria-label={t('autonomy')}>
              {Autonomy.options.map((level) => (
                <Checkbox
                  key={level}
                  type="radio"
                  name="autonomy"
                  value={level}
                  defaultChecked={level === autonomy}
                  label={t(`autonomy.${level}`)}
                  hint={t(`autonomy.${level}.hint`)}
                />
              ))}
            </div>
            <p className="muted">{t('limits.hint')}</p>
            <div className="columns">
              <Field label={t('limits.maxStep')}>
                <input
                  name="maxStep"
                  type="number"
                  min={0}
                  step="any"
                  placeholder="50"
                  defaultValue={limits.maxStep && asPercent(limits.maxStep)}
                />
              </Field>
              <Field label={t('limits.rowsPerDay')}>
                <input name="rowsPerDay" type="number" min={0} placeholder="500" defaultValue={limits.rowsPerDay} />
              </Field>
            </div>
            <div className="columns">
              {(['priceFloor', 'addedBudgetPerDay'] as const).map((name) => (
                <Field key={name} label={t(`limits.${name}`)} hint={t('limits.amounts.hint')}>
                  <textarea name={name} className="mono" defaultValue={linesOf(limits[name])} />
                </Field>
              ))}
            </div>
          </>
        )}
      </EditForm>
    </Section>
  );
}
