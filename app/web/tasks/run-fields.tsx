import type { ReactNode } from 'react';
import type { Limits } from '../../contract/limits.ts';
import type { Provider } from '../../contract/providers.ts';
import { t } from '../i18n/index.ts';
import { Field, NamedOptions } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

interface RunChoices {
  provider?: string | null;
  model?: string | null;
  limits?: Limits;
}

export function MarketplaceField({ initial }: { initial?: string }): ReactNode {
  return (
    <Field label={t('task.marketplace')} hint={t('launch.marketplace.hint')}>
      <input name="marketplace" maxLength={40} defaultValue={initial} />
    </Field>
  );
}

/** What a store, a task and a schedule choose alike. */
export function RunFields({ providers, initial }: { providers: Provider[]; initial?: RunChoices }): ReactNode {
  const inherit = t('run.default');
  return (
    <>
      <div className="columns">
        <Field label={t('run.provider')}>
          <select name="provider" defaultValue={initial?.provider ?? ''}>
            <option value="">{inherit}</option>
            <NamedOptions of={providers} />
          </select>
        </Field>
        <Field label={t('run.model')}>
          <input name="model" placeholder={inherit} defaultValue={initial?.model ?? ''} />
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
            defaultValue={initial?.limits?.steps}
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
            defaultValue={initial?.limits?.minutes}
          />
        </Field>
        <Field label={t('run.spend')}>
          <input
            name="spendUsd"
            type="number"
            min={0}
            step="any"
            placeholder={inherit}
            defaultValue={initial?.limits?.spendUsd}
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
