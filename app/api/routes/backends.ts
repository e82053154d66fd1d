import type { backendOperations } from '../../contract/backends.ts';
import { type ImportParts, importProfiles } from '../../stores/profile-import.ts';
import type { Handlers } from '../handlers.ts';

export function backendHandlers(parts: ImportParts): Handlers<typeof backendOperations> {
  const { backends } = parts;
  return {
    listBackends: () => backends.kinds(),
    listBrowserAccounts: () => backends.accounts(),
    connectBrowserAccount: async ({ kind, profiles, tags, ...fields }) =>
      importProfiles(parts, await backends.connect(kind, fields), { profiles, tags }, 'recent'),
    listBrowserProfiles: ({ account }) => backends.profiles(backends.account(account), 'fresh'),
    importBrowserProfiles: ({ account, ...chosen }) =>
      importProfiles(parts, backends.account(account), chosen, 'fresh'),
    removeBrowserAccount: ({ account }) => backends.remove(account),
  };
}
