import type { providerOperations } from '../../contract/providers.ts';
import { PRESETS } from '../../providers/presets.ts';
import type { Providers } from '../../providers/providers.ts';
import type { Stores } from '../../stores/stores.ts';
import type { Handlers } from '../handlers.ts';

export function providerHandlers({
  providers,
  stores,
}: {
  providers: Providers;
  stores: Stores;
}): Handlers<typeof providerOperations> {
  return {
    listProviders: () => providers.list(),
    listProviderPresets: () => PRESETS,
    addProvider: (input) => providers.add(input),
    editProvider: (input) => providers.edit(input),
    removeProvider: ({ provider }) => providers.remove(provider, stores.list()),
  };
}
