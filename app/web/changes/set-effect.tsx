import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { ChangeRow, ChangeSet } from '../../contract/changes.ts';
import { EffectVerdict, type SetEffect, type Week } from '../../contract/effects.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatMoney, formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Table } from '../ui/text.tsx';
import { fieldName } from './words.tsx';

type Pair = { before: Week; after: Week } | null;

const PAGE = 10;
const TONES: Partial<Record<EffectVerdict, 'ok' | 'error'>> = { better: 'ok', worse: 'error' };
const ORDER: EffectVerdict[] = ['worse', ...EffectVerdict.options];

export function SetEffectSection({ set }: { set: ChangeSet }): ReactNode {
  const query = useApi('getEffect', { id: set.id });
  const worse = query.data?.worse ?? [];
  const undo = worse.length > 0 && !set.undoneBy && (
    <ActionButton
      icon={Undo2}
      title={t('set.undo.hint')}
      run={() => api.undoChangeSet({ id: set.id, rows: worse })}
      onDone={(inverse) => navigate(`/changes/sets/${inverse.id}`)}
    >
      {t('effect.undoWorse', { count: worse.length })}
    </ActionButton>
  );
  if (query.data && !query.data.totals.length) return null;
  return (
    <Section title={t('effect.title')} actions={undo}>
      <Loaded query={query}>
        {(effect) => (
          <>
            {effect.totals.map((total) => (
              <Total key={total.level} total={total} effect={effect} />
            ))}
            {effect.rows.some(({ changed }) => changed) && (
              <>
                <RowVerdicts effect={effect} set={set} />
                <small>{effect.caveat}</small>
              </>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Step({ pair, name, currency }: { pair: Pair; name: keyof Week; currency: string }): ReactNode {
  const format = (value: number): string =>
    name === 'orders' ? formatNumber(value, { maximumFractionDigits: 1 }) : formatMoney(value, currency);
  if (!pair) return '–';
  return (
    <>
      <span className="muted">{format(pair.before[name])} →</span> <span>{format(pair.after[name])}</span>
    </>
  );
}

function Total({ total, effect }: { total: SetEffect['totals'][number]; effect: SetEffect }): ReactNode {
  const { level, verdict, said, changed, comparable, rows, measure } = total;
  const all = effect.rows.filter((row) => row.level === level).length;
  const names =
    level === 'product' ? (['orders', 'sales', 'worth'] as const) : (['spend', 'orders', 'sales', 'worth'] as const);
  return (
    <>
      <Note level={TONES[verdict] ?? 'info'} title={effect.totals.length > 1 ? t(`effect.level.${level}`) : undefined}>
        {said}
      </Note>
      {changed && (
        <>
          <Table>
            <thead>
              <tr>
                <th className="wraps">{t('effect.perWeek')}</th>
                <th className="number wraps">{t('effect.changed', { rows, all })}</th>
                <th className="number wraps">{t('effect.comparable')}</th>
              </tr>
            </thead>
            <tbody>
              {names.map((name) => (
                <tr key={name}>
                  <td>{t(level === 'product' && name === 'orders' ? 'effect.units' : `effect.${name}`)}</td>
                  {[changed, comparable].map((pair, index) => (
                    <td key={index} className="number wraps">
                      <Step pair={pair} name={name} currency={effect.currency} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </Table>
          <small>{t('effect.measure', { measure })}</small>
        </>
      )}
    </>
  );
}

function changeOf({ field, before, after }: ChangeRow): string {
  return before === null ? fieldName(field) : `${fieldName(field)} ${before} → ${after}`;
}

function RowVerdicts({ effect: { rows, currency }, set }: { effect: SetEffect; set: ChangeSet }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const ranked = rows.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  return (
    <>
      <Table>
        <thead>
          <tr>
            <th>{t('effect.row')}</th>
            <th className="number wide-only">{t('effect.spend')}</th>
            <th className="number wide-only">{t('effect.sales')}</th>
            <th className="number wraps">{t('effect.worth')}</th>
            <th className="number wide-only">{t('effect.comparable')}</th>
            <th>{t('effect.verdict')}</th>
          </tr>
        </thead>
        <tbody>
          {ranked.slice(0, shown).map(({ n, label, level, verdict, said, changed, comparable }) => (
            <tr key={n}>
              <td className="wraps">
                {label}
                <small className="change-made">{changeOf(set.rows[n - 1]!)}</small>
              </td>
              <td className="number wide-only">
                <Step pair={level === 'product' ? null : changed} name="spend" currency={currency} />
              </td>
              <td className="number wide-only">
                <Step pair={changed} name="sales" currency={currency} />
              </td>
              <td className="number wraps">
                <Step pair={changed} name="worth" currency={currency} />
              </td>
              <td className="number wide-only">
                <Step pair={comparable} name="worth" currency={currency} />
              </td>
              <td className={`wraps ${TONES[verdict] ?? 'muted'}`} title={said}>
                {t(`effect.verdict.${verdict}`)}
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
      {rows.length > shown && <Button onClick={() => setShown(shown + PAGE * 10)}>{t('showMore')}</Button>}
    </>
  );
}
