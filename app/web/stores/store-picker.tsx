import { type ReactNode, useState } from 'react';
import { looseName } from '../../contract/names.ts';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { SelectFilter } from '../ui/filters.tsx';
import { Checkbox, NamedOptions } from '../ui/form.tsx';

export function storeMatches({ name, slug, tags }: Store, text: string): boolean {
  return [name, slug, ...tags].some((word) => looseName(word).includes(looseName(text)));
}

export function StoreOptions(): ReactNode {
  return <NamedOptions of={useApi('listStores', {}).data ?? []} />;
}

/** Submits the chosen ids as `stores`. */
export function StoreChecklist({
  initial = [],
  among,
  onChange,
}: {
  initial?: string[];
  among?: string[];
  onChange?: (ids: string[]) => void;
}): ReactNode {
  const stores = useApi('listStores', {}).data?.filter(({ id }) => !among || among.includes(id)) ?? [];
  const [chosen, keep] = useState(initial);
  const setChosen = (ids: string[]): void => {
    keep(ids);
    onChange?.(ids);
  };
  const all = chosen.length === stores.length;
  return (
    <fieldset className="stack tight">
      <legend>{t('nav.stores')}</legend>
      <div className="card checklist">
        {stores.map(({ id, name }) => (
          <Checkbox
            key={id}
            name="stores"
            value={id}
            label={name}
            checked={chosen.includes(id)}
            onChange={(event) =>
              setChosen(event.target.checked ? [...chosen, id] : chosen.filter((other) => other !== id))
            }
          />
        ))}
      </div>
      <div className="row">
        <Button onClick={() => setChosen(all ? [] : stores.map(({ id }) => id))}>
          {t(all ? 'selectNone' : 'selectAll')}
        </Button>
        <small>{t('stores.chosen', { count: chosen.length })}</small>
      </div>
    </fieldset>
  );
}

export function StoreFilter(): ReactNode {
  return (
    <SelectFilter param="store" label={t('task.store')} any={t('allStores')}>
      <StoreOptions />
    </SelectFilter>
  );
}

export function useStoreNames(): (ids: string[]) => string {
  const stores = useApi('listStores', {}).data ?? [];
  return (ids) => stores.flatMap(({ id, name }) => (ids.includes(id) ? name : [])).join(', ') || t('team.noStores');
}

/** History names a store by its slug. */
export function useStoreOf(): (slug: string | undefined) => Store | undefined {
  const stores = useApi('listStores', {}).data;
  return (slug) => stores?.find((store) => store.slug === slug);
}
