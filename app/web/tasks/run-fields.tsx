import type { ReactNode } from 'react';
import type { Limits } from '../../contract/limits.ts';
import type { Provider } from '../../contract/providers.ts';
import type { Store } from '../../contract/stores.ts';
import { t } from '../i18n/index.ts';
import { Field, type Values } from '../ui/form.tsx';

/** Provider, model and limits, which a store and a task choose alike. */
export function RunFields({ providers, store }: { providers: Provider[]; store?: Store }): ReactNode {
  const inherit = t('run.default');
  return (
    <>
      <div className="columns">
        <Field label={t('run.provider')}>
          <select name="provider" defaultValue={store?.provider ?? ''}>
            <option value="">{inherit}</option>
            {providers.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label={t('run.model')}>
          <input name="model" placeholder={inherit} defaultValue={store?.model ?? ''} />
        </Field>
      </div>
      <div className="columns">
        <Field label={t('run.steps')}>
          <input
            name="steps"
            type="number"
            min={1}
            max={10_000}
            placeholder={inherit}
            defaultValue={store?.limits.steps}
          />
        </Field>
        <Field label={t('run.minutes')}>
          <input
            name="minutes"
            type="number"
            min={0}
            max={1440}
            step="any"
            placeholder={inherit}
            defaultValue={store?.limits.minutes}
          />
        </Field>
        <Field label={t('run.spend')}>
          <input
            name="spendUsd"
            type="number"
            min={0}
            step="any"
            placeholder={inherit}
            defaultValue={store?.limits.spendUsd}
          />
        </Field>
      </div>
    </>
  );
}

export function runChoicesFrom(values: Values): { provider?: string; model?: string; limits: Limits } {
  return {
    provider: values.text('provider') || undefined,
    model: values.text('model') || undefined,
    limits: { steps: values.number('steps'), minutes: values.number('minutes'), spendUsd: values.number('spendUsd') },
  };
}
