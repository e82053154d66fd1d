import { type ReactNode, useState } from 'react';
import type { Target } from '../../contract/schedules.ts';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { Field, NamedOptions } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

const TAG = 'tag:';

export function TargetInWords({ target: { stores, tag } }: { target: Target }): ReactNode {
  const namesOf = useStoreNames();
  if (stores) return namesOf(stores);
  return tag ? t('target.tag', { tag }) : t('allStores');
}

export function TargetFields({ target }: { target?: Target }): ReactNode {
  const stores = useApi('listStores', {}).data ?? [];
  const tags = new Set([...(target?.tag ? [target.tag] : []), ...stores.flatMap((store) => store.tags)]);
  const [choice, setChoice] = useState(target?.all ? 'all' : target?.tag ? TAG + target.tag : 'named');
  return (
    <>
      <Field label={t('target')} hint={t('target.hint')}>
        <select name="target" value={choice} onChange={(event) => setChoice(event.target.value)}>
          <option value="named">{t('target.named')}</option>
          <option value="all">{t('allStores')}</option>
          <NamedOptions of={[...tags].map((tag) => ({ id: TAG + tag, name: t('target.tag', { tag }) }))} />
        </select>
      </Field>
      {choice === 'named' && <StoreChecklist initial={target?.stores} />}
    </>
  );
}

export function targetFrom(values: Values): Target {
  const choice = values.raw('target');
  if (choice === 'all') return { all: true };
  if (choice.startsWith(TAG)) return { tag: choice.slice(TAG.length) };
  if (!values.flag('stores')) throw new Error(t('target.none'));
  return { stores: values.all('stores') };
}
