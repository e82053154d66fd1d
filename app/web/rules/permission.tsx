import { type ReactNode, useState } from 'react';
import { PermissionTerms, type PermittedField, USUAL_TERMS } from '../../contract/permissions.ts';
import type { Rule } from '../../contract/rules.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { fieldName } from '../changes/words.tsx';
import { asPercent, asShare, formatInstant, formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { ActionButton, Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Field, Options } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

interface Props {
  rule: Rule;
  fields: PermittedField[];
}

const { direction: Direction } = PermissionTerms.shape;

function movesAmounts(fields: PermittedField[]): boolean {
  return fields.some((field) => field !== 'negative_exact');
}

/** It grants for the rule as it was when the dialog opened. */
function GrantDialog({ fields, onClose, ...props }: Props & { onClose: () => void }): ReactNode {
  const [{ id, version, stores, permission }] = useState(props.rule);
  const start = permission ?? USUAL_TERMS[fields[0]!];
  const grant = async (values: Values): Promise<Rule> => {
    if (!values.flag('stores')) throw new Error(t('target.none'));
    const share = (name: 'maxStep' | 'maxWeek'): number => asShare(values.number(name) ?? asPercent(start[name]));
    const direction = Direction.catch(start.direction).parse(values.raw('direction'));
    const terms = { fields, direction, maxStep: share('maxStep'), maxWeek: share('maxWeek') };
    return api.grantPermission({
      rule: id,
      version,
      stores: values.all('stores'),
      rowsPerDay: values.number('rowsPerDay')!,
      ...terms,
    });
  };
  return (
    <FormDialog title={t('permission')} verb={t('permission.give')} submit={grant} onClose={onClose}>
      <p>{t('permission.explained', { fields: fields.map(fieldName).join(', ') })}</p>
      {movesAmounts(fields) && (
        <>
          <Field label={t('permission.direction')}>
            <select name="direction" defaultValue={start.direction}>
              <Options of={Direction.options} name={(way) => t(`permission.${way}`)} />
            </select>
          </Field>
          {(['maxStep', 'maxWeek'] as const).map((name) => (
            <Field key={name} label={`${t(`permission.${name}`)} (%)`}>
              <input
                name={name}
                type="number"
                min={0.1}
                max={100}
                step="any"
                defaultValue={asPercent(start[name])}
                required
              />
            </Field>
          ))}
        </>
      )}
      <Field label={t('permission.rowsPerDay')}>
        <input name="rowsPerDay" type="number" min={1} max={5000} defaultValue={start.rowsPerDay} required />
      </Field>
      <StoreChecklist among={stores} initial={stores.filter((store) => permission?.stores.includes(store) ?? true)} />
    </FormDialog>
  );
}

export function PermissionSection({ rule, fields }: Props): ReactNode {
  const [granting, setGranting] = useParam('permit');
  const [namesOf, isAdmin] = [useStoreNames(), useIsAdmin()];
  const { permission } = rule;
  const uncovered = rule.stores.filter((store) => permission && !permission.stores.includes(store));
  const actions = (
    <>
      {isAdmin && (
        <Button onClick={() => setGranting('1')}>{t(permission ? 'permission.replace' : 'permission.give')}</Button>
      )}
      {permission && rule.mayEdit && (
        <ActionButton tone="danger" run={() => api.withdrawPermission({ rule: rule.id })}>
          {t('permission.withdraw')}
        </ActionButton>
      )}
    </>
  );
  const bound = (text: string): ReactNode => movesAmounts(fields) && text;
  return (
    <Section title={t('permission')} hint={t(permission ? 'permission.given' : 'permission.none')} actions={actions}>
      {uncovered.length > 0 && <Note level="warning">{t('permission.uncovered', { stores: namesOf(uncovered) })}</Note>}
      {permission && (
        <Facts
          wide
          facts={[
            [t('permission.fields'), permission.fields.map(fieldName).join(', ')],
            [t('permission.direction'), bound(t(`permission.${permission.direction}`))],
            [t('permission.maxStep'), bound(`${asPercent(permission.maxStep)}%`)],
            [t('permission.maxWeek'), bound(`${asPercent(permission.maxWeek)}%`)],
            [t('permission.rowsPerDay'), formatNumber(permission.rowsPerDay)],
            [t('nav.stores'), namesOf(permission.stores)],
            [
              t('permission.by'),
              [permission.grantedBy, formatInstant(permission.grantedAt), permission.id.slice(0, 8)].join(' · '),
            ],
          ]}
        />
      )}
      {granting && isAdmin && <GrantDialog rule={rule} fields={fields} onClose={() => setGranting()} />}
    </Section>
  );
}
