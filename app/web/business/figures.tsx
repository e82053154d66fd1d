import { ArrowDownRight, ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Comparison, Headline, SortKey } from '../../contract/business.ts';
import type { ProfitFigures } from '../../contract/history.ts';
import { formatMoney, formatNumber, formatPercent } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

type Missing = ProfitFigures['missing'];

const EVERYTHING: Missing = ['sales', 'fees', 'ads', 'costs', 'rates', 'types'];
/** What each figure needs, to be whole. */
const NEEDS: Record<SortKey, Missing> = {
  units: ['sales', 'rates'],
  sales: ['sales', 'rates'],
  refunds: ['fees', 'rates'],
  fees: ['fees', 'rates'],
  ads: ['ads', 'rates'],
  acos: ['ads', 'rates'],
  cost: ['sales', 'costs', 'rates'],
  profit: EVERYTHING,
  margin: EVERYTHING,
};
/** Which way is good. More spend on ads is neither. */
const GOOD_SIGN: Record<Headline, number> = { sales: 1, profit: 1, ads: 0, acos: -1 };

/** A smaller step is shown as 0.0, and so gets no arrow. */
const FLAT = 0.0005;

export function valueOf(figures: ProfitFigures | null | undefined, name: SortKey): number | null {
  const value = figures?.[name] ?? null;
  return value === null || (name === 'units' && figures?.sales === null) ? null : Number(value);
}

export function lacksOf(figures: ProfitFigures | null | undefined, name: SortKey): Missing {
  return figures?.missing.filter((each) => NEEDS[name].includes(each)) ?? [];
}

export function describeLacks(lacks: Missing): string {
  return `${t('business.incomplete')} ${lacks.map((each) => t(`lacks.${each}`)).join(' ')}`;
}

interface Style {
  currency: string | null;
  /** Without the cents. */
  rounded?: boolean;
}

export function formatFigure(name: SortKey, value: number | null, { currency, rounded }: Style): string {
  if (value === null) return '–';
  if (name === 'units') return formatNumber(value);
  if (name === 'margin' || name === 'acos') return formatPercent(value);
  return formatMoney(value, currency, rounded ? { maximumFractionDigits: 0 } : {});
}

interface FigureProps extends Style {
  of: ProfitFigures | null;
  name: SortKey;
  /** For a row whose sales and profit carry the mark already. */
  unmarked?: boolean;
}

/** A dash where it is not known, and a mark where it is known in part. */
export function Figure({ of, name, unmarked, ...style }: FigureProps): ReactNode {
  const [value, lacks] = [valueOf(of, name), lacksOf(of, name)];
  if (value === null)
    return <span className="muted">{name === 'cost' && of?.unitsWithoutCost ? t('business.noCost') : '–'}</span>;
  return (
    <span className={value < 0 && (name === 'profit' || name === 'margin') ? 'error' : undefined}>
      {lacks.length > 0 && !unmarked && (
        <abbr className="incomplete" title={describeLacks(lacks)}>
          *
        </abbr>
      )}
      {formatFigure(name, value, style)}
    </span>
  );
}

/** ACOS moves by points. From nothing or from a loss no percentage makes sense, so money moves by its amount. */
function stepText(name: Headline, { now, before }: Comparison, currency: string | null): string {
  const step = Math.abs(now - before);
  if (name === 'acos')
    return t('business.points', {
      points: formatNumber(step * 100, { minimumFractionDigits: 1, maximumFractionDigits: 1 }),
    });
  return before > 0 && now >= 0 ? formatPercent(step / before) : formatFigure(name, step, { currency, rounded: true });
}

export function FigureChange({ name, of, currency }: { name: Headline; of: Comparison | null } & Style): ReactNode {
  if (!of) return null;
  const isFlat = Math.abs(of.now - of.before) < FLAT * (name === 'acos' ? 1 : Math.abs(of.before));
  const sign = isFlat ? 0 : Math.sign(of.now - of.before);
  const Arrow = sign > 0 ? ArrowUpRight : ArrowDownRight;
  const [now, before] = [formatFigure(name, of.now, { currency }), formatFigure(name, of.before, { currency })];
  return (
    <span
      className={`delta ${['error', 'muted', 'ok'][sign * GOOD_SIGN[name] + 1]}`}
      title={t(of.whole ? 'business.compared' : 'business.comparedInPart', { now, before })}
    >
      {sign !== 0 && <Arrow role="img" aria-label={t(sign > 0 ? 'business.up' : 'business.down')} />}
      {stepText(name, of, currency)}
    </span>
  );
}
