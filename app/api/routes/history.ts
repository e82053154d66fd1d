import { readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Caller } from '../../contract/auth.ts';
import type { historyOperations, historyRoutes, Rates } from '../../contract/history.ts';
import type { Store } from '../../contract/stores.ts';
import { spanOf } from '../../history/periods.ts';
import { profitSheets } from '../../history/workbook.ts';
import { workbookStream } from '../../tables/write.ts';
import { readerOf } from '../admission.ts';
import { cancellationOf, type Handlers, type Served } from '../handlers.ts';

export function historyHandlers({
  history,
  stores,
  tasks,
}: Served): Handlers<typeof historyOperations & typeof historyRoutes> {
  const idOf = (caller: Caller, store: string): string => stores.resolve(caller, store).id;
  const storesOf = (caller: Caller, named: string[] | undefined): Store[] =>
    named ? stores.resolveAll(caller, named) : stores.list(caller);
  // The upload is dropped even if it is then refused, since a report may name buyers.
  const take = (caller: Caller, id: string): Promise<{ name: string; content: Buffer }> =>
    tasks.uploads.take(caller, [id], async ([file]) => ({ name: file!.name, content: await readFile(file!.path) }));
  const ratesFor = (caller: Caller): Rates => {
    const own = stores.list(caller);
    return history.rates.list((storeId) => own.find(({ id }) => id === storeId)?.slug);
  };
  return {
    async addToHistory({ store, upload, period, ...options }, caller) {
      const file = await take(caller, upload);
      return history.addFile(idOf(caller, store), { ...options, ...file, period: period ? spanOf(period) : undefined });
    },
    async listHistorySources({ store, ...page }, caller) {
      await history.caughtUp();
      return history.listSources(storesOf(caller, store ? [store] : undefined), page);
    },
    removeHistorySource: ({ id }, caller) => history.removeSource(caller, id),
    async getCoverage({ stores: named, period }, caller) {
      await history.caughtUp();
      const span = period ? spanOf(period) : undefined;
      return storesOf(caller, named).flatMap(({ id }) => history.coverage(id, span));
    },
    queryHistory: ({ sql, stores: named }, caller, { response }) =>
      history.query(storesOf(caller, named), sql, { signal: cancellationOf(response) }),
    getProfit: ({ stores: named, period, ...wanted }, caller) =>
      history.profit(storesOf(caller, named), { ...spanOf(period), ...wanted }),
    async exportProfit({ stores: named, period, ...wanted }, caller, { request, response }) {
      const { start, end } = spanOf(period);
      const profit = await history.profit(storesOf(caller, named?.split(',')), { start, end, ...wanted });
      const sheets = profitSheets(profit, wanted.by, readerOf(request));
      await pipeline(workbookStream(sheets), response.attachment(`profit-by-${wanted.by}-${start}-${end}.xlsx`));
    },
    listCosts: ({ store }, caller) => history.costs.list(idOf(caller, store)),
    setCosts: ({ store, costs }, caller) => history.costs.set(idOf(caller, store), costs),
    removeCost: ({ store, sku, from }, caller) => history.costs.remove(idOf(caller, store), sku, from),
    importCosts: async ({ store, upload, ...options }, caller) =>
      history.importCosts(idOf(caller, store), { ...(await take(caller, upload)), options }),
    listRates: (_, caller) => ratesFor(caller),
    setRate({ store, ...rate }, caller) {
      history.rates.set({ ...rate, storeId: store && idOf(caller, store) });
      return ratesFor(caller);
    },
    removeRate({ store, ...key }, caller) {
      history.rates.remove({ ...key, storeId: store && idOf(caller, store) });
      return ratesFor(caller);
    },
    async updateRates({ daily }, caller) {
      if (daily) await history.ecb.fetch();
      else history.rates.fetchedAt = null;
      return ratesFor(caller);
    },
    async importRates({ upload }, caller) {
      await history.ecb.import(await take(caller, upload));
      return ratesFor(caller);
    },
  };
}
