import type { ReactNode } from 'react';
import type { Store, StoreChanges } from '../../contract/stores.ts';
import { DEFAULT_THRESHOLDS, Thresholds } from '../../contract/tables.ts';
import { api } from '../api/client.ts';
import { asPercent, asShare } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { EditForm } from '../ui/edit.tsx';
import { Field } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import type { Values } from '../ui/values.ts';

const names = Thresholds.keyof().options;
export const PERCENTAGES: (keyof Thresholds)[] = ['targetAcos', 'maxRaise', 'maxCut'];

function scaled(name: keyof Thresholds, value: number | null | undefined, scale = asPercent): number | undefined {
  return value && PERCENTAGES.includes(name) ? scale(value) : (value ?? undefined);
}

function thresholdsFrom(values: Values): StoreChanges {
  return { thresholds: Object.fromEntries(names.map((name) => [name, scaled(name, values.number(name), asShare)])) };
}

export function StoreThresholds({ store }: { store: Store }): ReactNode {
  return (
    <Body narrow>
      <Section title={t('store.thresholds')} hint={t('thresholds.hint')}>
        <EditForm record={store} read={thresholdsFrom} save={(edit) => api.editStore({ store: store.id, ...edit })}>
          {({ thresholds }) => (
            <div className="card list">
              {names.map((name) => {
                const { minValue, maxValue, isInt } = Thresholds.shape[name].unwrap();
                return (
                  <div key={name} className="item setting">
                    <Field label={t(`threshold.${name}`)}>
                      <input
                        name={name}
                        type="number"
                        min={scaled(name, minValue)}
                        max={scaled(name, maxValue)}
                        step={isInt ? 1 : 'any'}
                        placeholder={String(scaled(name, DEFAULT_THRESHOLDS[name]))}
                        defaultValue={scaled(name, thresholds[name])}
                      />
                    </Field>
                  </div>
                );
              })}
            </div>
          )}
        </EditForm>
      </Section>
    </Body>
  );
}
