import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Autonomy } from '../../contract/actions.ts';
import type { InputOf } from '../../contract/client.ts';
import type { EditedStore, SettingChange } from '../../contract/store-edits.ts';
import type { Store } from '../../contract/stores.ts';
import { Thresholds } from '../../contract/tables.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { amountsFrom } from '../changes/autonomy.tsx';
import { asPercent, asShare } from '../i18n/format.ts';
import { type MessageKey, t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Form, Options } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import type { Values } from '../ui/values.ts';
import { StoreChecklist } from './store-picker.tsx';
import { PERCENTAGES } from './thresholds.tsx';

type Edit = InputOf<'editStores'>;
type Kind = 'number' | 'percent' | 'text' | 'list' | 'amounts' | 'flag' | 'autonomy' | 'provider';

/** By their paths in a store. */
const SETTINGS: Record<string, [MessageKey, Kind]> = {
  autonomy: ['autonomy', 'autonomy'],
  'changeLimits.maxStep': ['limits.maxStep', 'percent'],
  'changeLimits.rowsPerDay': ['limits.rowsPerDay', 'number'],
  'changeLimits.priceFloor': ['limits.priceFloor', 'amounts'],
  'changeLimits.addedBudgetPerDay': ['limits.addedBudgetPerDay', 'amounts'],
  ...Object.fromEntries(
    Thresholds.keyof().options.map((name) => [
      `thresholds.${name}`,
      [`threshold.${name}`, PERCENTAGES.includes(name) ? 'percent' : 'number'],
    ]),
  ),
  tags: ['store.tags', 'list'],
  allowDomains: ['editMany.allowDomains', 'list'],
  blockDomains: ['editMany.blockDomains', 'list'],
  blockIpAddresses: ['domains.blockIp', 'flag'],
  provider: ['run.provider', 'provider'],
  model: ['run.model', 'text'],
  'limits.steps': ['run.steps', 'number'],
  'limits.minutes': ['run.minutes', 'number'],
  'limits.spendUsd': ['run.spend', 'number'],
};

function valueFrom(values: Values, path: string): unknown {
  const [, kind] = SETTINGS[path]!;
  const text = values.text(path);
  if (!text) return null;
  if (kind === 'amounts') return amountsFrom(values, path);
  if (kind === 'percent') return asShare(Number(text));
  return kind === 'number' ? Number(text) : kind === 'flag' ? text === 'yes' : text;
}

function editFrom(values: Values, paths: string[]): Edit {
  if (!values.flag('stores')) throw new Error(t('target.none'));
  if (!paths.length) throw new Error(t('editMany.noSetting'));
  const edit: Record<'set' | 'add' | 'remove', Record<string, unknown>> = { set: {}, add: {}, remove: {} };
  for (const path of paths) {
    const [field = '', inner] = path.split('.');
    if (SETTINGS[path]![1] === 'list') {
      for (const way of ['add', 'remove'] as const) edit[way][field] = values.list(`${way} ${path}`, /[,，]/);
    } else {
      const value = valueFrom(values, path);
      edit.set[field] = inner ? { ...(edit.set[field] as object), [inner]: value } : value;
    }
  }
  return { stores: values.all('stores'), ...edit };
}

/** Chosen settings are changed in chosen stores, after a look at what that does to each. */
export function EditStores({ ticked, onClose }: { ticked: Store[]; onClose: () => void }): ReactNode {
  const [paths, setPaths] = useState<string[]>([]);
  const [preview, setPreview] = useState<{ edit: Edit; stores: EditedStore[] }>();
  const look = async (values: Values): Promise<void> => {
    const edit = editFrom(values, paths);
    const stores = await api.editStores({ ...edit, preview: true });
    setPreview({ edit, stores: stores.filter(({ changes }) => changes.length) });
  };
  return (
    <Dialog title={t('editMany.title')} onClose={onClose}>
      <div hidden={!!preview}>
        <Form verb={t('editMany.preview')} submit={look} onCancel={onClose}>
          <StoreChecklist initial={ticked.map(({ id }) => id)} />
          {paths.map((path) => (
            <div key={path} className="row nowrap">
              <div className="grow">
                <Setting path={path} />
              </div>
              <Button
                tone="quiet"
                icon={X}
                label={t('removeNamed', { name: t(SETTINGS[path]![0]) })}
                onClick={() => setPaths(paths.filter((other) => other !== path))}
              />
            </div>
          ))}
          <Field label={t('editMany.setting')} hint={t('editMany.setting.hint')}>
            <select value="" onChange={({ target }) => setPaths([...paths, target.value])}>
              <option value="">{t('store.choose')}</option>
              <Options
                of={Object.keys(SETTINGS).filter((path) => !paths.includes(path))}
                name={(path) => t(SETTINGS[path]![0])}
              />
            </select>
          </Field>
        </Form>
      </div>
      {preview && (
        <Form
          verb={preview.stores.length ? t('editMany.save', { count: preview.stores.length }) : t('close')}
          submit={async () =>
            preview.stores.length && api.editStores({ ...preview.edit, stores: preview.stores.map(({ id }) => id) })
          }
          onDone={onClose}
          onCancel={() => setPreview(undefined)}
        >
          {preview.stores.length ? <Changes stores={preview.stores} /> : <Note level="info">{t('editMany.same')}</Note>}
        </Form>
      )}
    </Dialog>
  );
}

function Setting({ path }: { path: string }): ReactNode {
  const [key, kind] = SETTINGS[path]!;
  const providers = useApi('listProviders', {}).data ?? [];
  const label = t(key);
  if (kind === 'list') {
    return (
      <div className="columns">
        {(['add', 'remove'] as const).map((way) => (
          <Field key={way} label={t(`editMany.${way}`, { list: label })} hint={t('store.tags.hint')}>
            <input name={`${way} ${path}`} autoComplete="off" />
          </Field>
        ))}
      </div>
    );
  }
  const choices: Partial<Record<Kind, string[]>> = {
    autonomy: Autonomy.options,
    flag: ['yes', 'no'],
    provider: ['', ...providers.map(({ name }) => name)],
  };
  const nameOf = (choice: string): string =>
    kind === 'provider'
      ? choice || t('run.default')
      : t((kind === 'flag' ? choice : `autonomy.${choice}`) as MessageKey);
  return (
    <Field label={label} hint={kind === 'amounts' ? t('limits.amounts.hint') : undefined}>
      {choices[kind] ? (
        <select name={path} defaultValue={kind === 'autonomy' ? 'standard' : undefined}>
          <Options of={choices[kind]} name={nameOf} />
        </select>
      ) : kind === 'amounts' ? (
        <textarea name={path} className="mono short" placeholder={t('run.default')} />
      ) : (
        <input name={path} type={kind === 'text' ? 'text' : 'number'} step="any" placeholder={t('run.default')} />
      )}
    </Field>
  );
}

function Changes({ stores }: { stores: EditedStore[] }): ReactNode {
  const providers = useApi('listProviders', {}).data ?? [];
  const inWords = (kind: Kind, value: SettingChange['after']): string => {
    if (value === null) return t('run.default');
    if (Array.isArray(value)) return value.join(', ') || '–';
    if (kind === 'percent') return String(asPercent(Number(value)));
    if (kind === 'autonomy') return t(`autonomy.${value as Autonomy}`);
    if (kind === 'flag') return t(value ? 'yes' : 'no');
    return providers.find(({ id }) => id === value)?.name ?? String(value);
  };
  return (
    <div className="card list import-rows" tabIndex={0}>
      {stores.map(({ id, name, changes }) => (
        <div key={id} className="item">
          <span className="grow">
            {name}
            {changes.map(({ setting, before, after }) => {
              const [field, inner, currency = ''] = setting.split('.');
              const [key, kind] = SETTINGS[inner ? `${field}.${inner}` : setting]!;
              return (
                <small key={setting}>
                  {t(key)} {currency} · {inWords(kind, before)} → <strong>{inWords(kind, after)}</strong>
                </small>
              );
            })}
          </span>
        </div>
      ))}
    </div>
  );
}
