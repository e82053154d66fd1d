import type { Finding } from '../../alerts/alerts.ts';
import type { AdLine } from '../../analysis/ads/lines.ts';
import type { Span } from '../../contract/history.ts';
import type { PermittedField } from '../../contract/permissions.ts';
import type { RuleTemplate } from '../../contract/rules.ts';
import type { Store } from '../../contract/stores.ts';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../../contract/tables.ts';
import type { Text } from '../../contract/text.ts';
import { exact, money, percent } from '../../marketplaces/money.ts';
import type { DataKind, Evidence, Place } from '../evidence.ts';
import { say } from './messages.ts';

type Unit = RuleTemplate['params'][number]['unit'];

export interface ParamSpec extends Record<'min' | 'max' | 'default', number> {
  label: Text;
  unit: Unit;
}

/** A change that a rule wants. */
export interface RuleRow extends Record<'entity' | 'id' | 'label' | 'field' | 'after', string> {
  before: string | null;
  bid?: string;
  reason: Text;
  /** What is at stake in a day, in the marketplace's currency. */
  value: number;
  /** A saving is sure and a gain is not, so savings go first. */
  saves: boolean;
}

export interface Judgement {
  rows?: RuleRow[];
  findings?: Finding[];
}

export interface RuleInput<Name extends string = string> {
  place: Place;
  evidence: Evidence;
  params: Record<Name, number>;
  /** Whether the run before found it. A problem ends only when it is well clear of its limit, or it would be news every other day. */
  wasFound: (key: string, item?: string) => boolean;
}

export interface Template<Name extends string = string> {
  title: Text;
  description: Text;
  /** One that has the name of a store's threshold takes that, unless it is given. */
  params: Record<Name, ParamSpec>;
  /** What must be fresh and whole. */
  needs: DataKind[];
  permittable: PermittedField[];
  /** Where to act on its alerts, as a path of the console. */
  link?(store: Store): string;
  judge(judged: RuleInput<Name>): Promise<Judgement>;
}

export function template<Name extends string>(spec: Template<Name>): Template {
  return spec;
}

export function total<Row>(rows: Row[], figureOf: (row: Row) => number): number {
  return rows.reduce((sum, row) => sum + figureOf(row), 0);
}

/** A parameter that is one of the store's thresholds. */
export function threshold(name: keyof Thresholds & keyof typeof say, unit: Unit, min: number, max: number): ParamSpec {
  return { label: say[name](), unit, min, max, default: DEFAULT_THRESHOLDS[name] };
}

export const TARGET_ACOS: ParamSpec = threshold('targetAcos', 'share', 0.01, 2);

export function priced(amount: number, { marketplace: { currency } }: Place): string {
  return `${money(exact(amount), currency)} ${currency}`;
}

export function resultOf(figures: Pick<AdLine, 'clicks' | 'spend' | 'sales'>, span: Span, place: Place): Text {
  const { clicks, spend, sales } = figures;
  const cost = { clicks, spend: priced(spend, place), ...span };
  return sales > 0
    ? say.sold({ ...cost, sales: priced(sales, place), acos: percent(spend / sales) })
    : say.unsold(cost);
}
