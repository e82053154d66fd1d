import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PlatformChoices } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { language, t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { Field, NamedOptions } from '../ui/form.tsx';

function platformName({ id, name }: PlatformChoices): string {
  return id === 'shop' ? t('store.ownShop') : name;
}

function regionName({ country, currency }: PlatformChoices['marketplaces'][number]): string {
  const names = new Intl.DisplayNames(language(), { type: country ? 'region' : 'currency' });
  return country ? (names.of(country) ?? country) : `${currency} · ${names.of(currency)}`;
}

export function useMarketplaceName(): (code: string) => string {
  const platforms = useApi('listPlatforms', {}).data ?? [];
  return (code) =>
    platforms.flatMap((each) =>
      each.marketplaces.flatMap((region) =>
        region.code === code ? `${platformName(each)} · ${regionName(region)}` : [],
      ),
    )[0] ?? code;
}

/** Each chosen marketplace is a form value named `accounts`. */
export function MarketplaceFields({ initial = [] }: { initial?: string[] }): ReactNode {
  const platforms = useApi('listPlatforms', {}).data ?? [];
  const [accounts, setAccounts] = useState(initial);
  const [platformId, setPlatformId] = useState('');
  const platform = platforms.find(({ id }) => id === platformId);
  const offered = (platform?.marketplaces ?? [])
    .filter(({ code }) => !accounts.includes(code))
    .map((each) => ({ id: each.code, name: regionName(each) }))
    .sort((a, b) => a.name.localeCompare(b.name, language()));
  const nameOf = useMarketplaceName();
  return (
    <>
      <div className="columns">
        <Field label={t('store.platform')} hint={t('store.platform.hint')}>
          <select value={platformId} onChange={({ target }) => setPlatformId(target.value)}>
            <option value="">{t('store.choose')}</option>
            <NamedOptions of={platforms.map((each) => ({ id: each.id, name: platformName(each) }))} />
          </select>
        </Field>
        <Field label={t(platform?.marketplaces[0]?.country === null ? 'store.currency' : 'store.country')}>
          <select value="" disabled={!platform} onChange={({ target }) => setAccounts([...accounts, target.value])}>
            <option value="">{t('store.choose')}</option>
            <NamedOptions of={offered} />
          </select>
        </Field>
      </div>
      {accounts.length > 0 && (
        <div className="row">
          {accounts.map((account) => (
            <Button
              key={account}
              aria-label={`${t('remove')}: ${nameOf(account)}`}
              onClick={() => setAccounts(accounts.filter((each) => each !== account))}
            >
              {nameOf(account)} <X />
            </Button>
          ))}
        </div>
      )}
      {accounts.map((account) => (
        <input key={account} type="hidden" name="accounts" value={account} />
      ))}
    </>
  );
}
