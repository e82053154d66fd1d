// Opens a seller's file, with what the marketplaces know of their own workbooks.
import type { OnProgress } from '../tables/bytes.ts';
import type { Grid } from '../tables/grid.ts';
import { gridsOf, streamsOf } from '../tables/open.ts';
import { findSheet, type Reading, readingOf } from '../tables/read.ts';
import type { TableOptions } from '../tables/table.ts';
import { PLATFORMS } from './marketplaces.ts';

const KNOWN = PLATFORMS.flatMap(({ sheets }) => sheets ?? []);

function recognised<G extends Grid>(grids: G[]): G[] {
  for (const grid of grids) grid.rowPlaces = KNOWN.map(({ rowPlacesOf }) => rowPlacesOf?.(grid)).find(Boolean);
  const visible = grids.filter(({ hidden }) => !hidden);
  const named = KNOWN.flatMap(({ main = [] }) => main).map((name) => findSheet(visible, name));
  const main = visible.find(({ rowPlaces }) => rowPlaces) ?? named.find(Boolean);
  if (main) main.isMain = true;
  return grids;
}

export const openStreams: typeof streamsOf = async (...file) => recognised(await streamsOf(...file));
export const openGrids: typeof gridsOf = async (...file) => recognised(await gridsOf(...file));

export async function readTable(bytes: Buffer, options: TableOptions = {}, onProgress?: OnProgress): Promise<Reading> {
  return readingOf(await openGrids(bytes, options, onProgress), options);
}

export function inEnglish<G extends Grid>(grids: G[]): G[] {
  return KNOWN.reduce((given, sheets) => sheets.inEnglish?.(given) ?? given, grids);
}

export function sheetOf<G extends Grid>(grids: G[], what: 'searchTerms' | 'currency' | 'errors'): G | undefined {
  return KNOWN.flatMap((sheets) => sheets[what] ?? [])
    .map((name) => findSheet(grids, name))
    .find(Boolean);
}
