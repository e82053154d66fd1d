import type { Changes } from '../changes/changes.ts';
import type { Channels } from '../channels/channels.ts';
import type { Connectors } from '../connectors/connectors.ts';
import type { Engine } from '../engine/engine.ts';
import type { Alerts } from '../inbox/alerts.ts';
import type { Inbox } from '../inbox/inbox.ts';
import type { Mux } from '../mux/mux.ts';
import type { Feed } from '../platform/feed.ts';
import type { Providers } from '../providers/providers.ts';
import type { Relay } from '../providers/relay.ts';
import type { Routines } from '../routines/routines.ts';
import type { Skills } from '../skills/skills.ts';
import type { Database } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { SettingsFile } from '../storage/settings.ts';
import type { Vault } from '../storage/vault.ts';
import type { Secrets } from '../stores/secrets.ts';
import type { Stores } from '../stores/stores.ts';
import type { Mail } from './records/mail.ts';
import type { Records } from './records/records.ts';

export interface TaskDeps {
  home: Home;
  settings: SettingsFile;
  database: Database;
  vault: Vault;
  feed: Feed;
  stores: Stores;
  secrets: Secrets;
  skills: Skills;
  providers: Providers;
  relay: Relay;
  mux: Mux;
  engine: Engine;
  changes: Changes;
  routines: Routines;
  connectors: Connectors;
  channels: Channels;
}

/** What the functions of this folder work with. */
export interface Parts extends TaskDeps {
  records: Records;
  mail: Mail;
  inbox: Inbox;
  alerts: Alerts;
}
