import { authHandlers } from './auth.ts';
import { backendHandlers } from './backends.ts';
import { changeSetHandlers } from './change-sets.ts';
import { channelHandlers } from './channels.ts';
import { connectorHandlers } from './connectors.ts';
import { feedHandlers } from './feed.ts';
import { fileHandlers } from './files.ts';
import { inboxHandlers } from './inbox.ts';
import { providerHandlers } from './providers.ts';
import { routineHandlers } from './routines.ts';
import { scheduleHandlers } from './schedules.ts';
import { skillHandlers } from './skills.ts';
import { storeHandlers } from './stores.ts';
import { systemHandlers } from './system.ts';
import { tableHandlers } from './tables.ts';
import { taskHandlers } from './tasks.ts';

const GROUPS = [
  systemHandlers,
  authHandlers,
  storeHandlers,
  backendHandlers,
  providerHandlers,
  connectorHandlers,
  taskHandlers,
  fileHandlers,
  feedHandlers,
  inboxHandlers,
  routineHandlers,
  changeSetHandlers,
  scheduleHandlers,
  channelHandlers,
  skillHandlers,
  tableHandlers,
];

/** What all the groups ask for at once, and what they give together. */
type Group = (typeof GROUPS)[number];
type Parts = Group extends (parts: infer All) => unknown ? All : never;
type Together<T> = (T extends unknown ? (each: T) => void : never) extends (all: infer All) => void ? All : never;

export function allHandlers(parts: Parts): Together<ReturnType<Group>> {
  return Object.assign({}, ...GROUPS.map((group) => group(parts)));
}
