import type { ReactNode } from 'react';
import type { RuleTemplate } from '../../contract/rules.ts';
import { asPercent, asShare, formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Field } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

type Param = RuleTemplate['params'][number];

export function paramInWords({ unit, fromStore, default: usual }: Param, value: number | undefined): string {
  const shown = `${formatNumber(unit === 'share' ? asPercent(value ?? usual) : (value ?? usual))}${unit === 'share' ? '%' : ''}`;
  return value === undefined && fromStore ? t('rule.ofStore', { value: shown }) : shown;
}

export function RuleParamFields({
  template,
  given = {},
}: {
  template: RuleTemplate;
  given?: Record<string, number>;
}): ReactNode {
  return template.params.map(({ name, label, unit, min, max, default: usual, fromStore }) => {
    const typed = (value: number): number => (unit === 'share' ? asPercent(value) : value);
    const hint = fromStore ? t('rule.fromStore') : unit === 'amount' ? t('rule.inCurrency') : undefined;
    return (
      <Field key={`${template.name} ${name}`} label={unit === 'share' ? `${label} (%)` : label} hint={hint}>
        <input
          name={`param.${name}`}
          type="number"
          inputMode="decimal"
          min={typed(min)}
          max={typed(max)}
          step={unit === 'count' ? 1 : 'any'}
          placeholder={String(typed(usual))}
          defaultValue={name in given ? typed(given[name]!) : undefined}
        />
      </Field>
    );
  });
}

export function ruleParamsFrom({ params }: RuleTemplate, values: Values): Record<string, number> {
  return Object.fromEntries(
    params.flatMap(({ name, unit }) => {
      const value = values.number(`param.${name}`);
      return value === undefined ? [] : [[name, unit === 'share' ? asShare(value) : value]];
    }),
  );
}
