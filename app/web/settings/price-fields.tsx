import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Price } from '../../contract/providers.ts';
import { t } from '../i18n/index.ts';
import { AddButton, Button } from '../ui/button.tsx';
import { Field } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

const rates = Price.keyof().options;

interface PriceRow {
  key: number;
  model?: string;
  price?: Price;
}

export function PriceFields({ prices }: { prices: Record<string, Price> }): ReactNode {
  const [rows, setRows] = useState<PriceRow[]>(
    Object.entries(prices).map(([model, price], key) => ({ key, model, price })),
  );
  const add = (form: HTMLFormElement | null): void => {
    const model = rows.length ? undefined : form?.querySelector<HTMLInputElement>('[name=model]')?.value;
    setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, model }]);
  };
  return (
    <fieldset className="stack tight">
      <legend>{t('provider.prices')}</legend>
      <small>{t('provider.prices.hint')}</small>
      {rows.map(({ key, model, price }) => (
        <div key={key} className="card price">
          <div className="row nowrap">
            <input
              name="priced"
              className="grow"
              aria-label={t('provider.pricedModel')}
              placeholder={t('provider.pricedModel')}
              defaultValue={model}
              required
            />
            <Button
              tone="quiet"
              icon={X}
              label={t('remove')}
              onClick={() => setRows(rows.filter((row) => row.key !== key))}
            />
          </div>
          {rates.map((rate) => (
            <Field key={rate} label={t(`rate.${rate}`)}>
              <input name={rate} type="number" min={0} step="any" defaultValue={price?.[rate]} required />
            </Field>
          ))}
        </div>
      ))}
      <div>
        <AddButton verb={t('provider.addPrice')} onClick={(event) => add(event.currentTarget.form)} />
      </div>
    </fieldset>
  );
}

export function pricesFrom(values: Values): Record<string, Price> {
  const priceAt = (row: number): Price =>
    Price.parse(Object.fromEntries(rates.map((rate) => [rate, Number(values.all(rate)[row])])));
  return Object.fromEntries(values.all('priced').map((model, row) => [model.trim(), priceAt(row)]));
}
