import type { Autonomy } from '../contract/actions.ts';
import type { Feed } from '../platform/feed.ts';
import type { Skills } from '../skills/skills.ts';
import type { Database } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { Stores } from '../stores/stores.ts';
import { lowerOf } from './autonomy.ts';
import type { Cards } from './ruling/cards.ts';
import type { TaskDesk, TaskFacts } from './desk.ts';
import type { Ledger } from './ledger.ts';
import type { Sets } from './sets/sets.ts';
import type { Witness } from './evidence/witness.ts';

export interface ChangeDeps {
  database: Database;
  home: Home;
  feed: Feed;
  stores: Stores;
  skills: Pick<Skills, 'siteRules' | 'bundledSiteRules'>;
  desk(): TaskDesk;
  readsChanged(): void;
}

/** What the functions of this folder work with. */
export interface Parts extends ChangeDeps {
  cards: Cards;
  ledger: Ledger;
  sets: Sets;
  witness: Witness;
}

/** A task with no store has only a signed-out browser, and is held to the default. */
export function autonomyOf({ stores }: ChangeDeps, { storeId, autonomy }: TaskFacts): Autonomy {
  return lowerOf(storeId ? (stores.find(storeId)?.autonomy ?? 'read-only') : 'standard', autonomy);
}
