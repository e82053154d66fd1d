import type { Changes } from '../changes/changes.ts';
import type { RuleProposal } from '../changes/sets/rule-sets.ts';
import type { AdWay } from '../changes/sets/sets.ts';
import type { Connections } from '../connections/connections.ts';
import { callOf } from '../routines/call.ts';
import type { RoutineVersions } from '../routines/versions.ts';
import type { PageSightings } from '../stores/page-sightings.ts';
import { practiceSiteIn } from '../stores/practice-context.ts';
import type { AdItem } from './ad-evidence.ts';
import type { Place } from './evidence.ts';
import type { RuleRow } from './templates/template.ts';

export interface RouteDeps {
  connections: Pick<Connections, 'siteFor'>;
  changes: Pick<Changes, 'lastAdWay'>;
  versions: Pick<RoutineVersions, 'newest'>;
  sightings: Pick<PageSightings, 'accountsOf'>;
}

interface Way extends Pick<RuleProposal, 'script'> {
  pageOf?(row: RuleRow): string;
}

interface AdRoute extends Way, Pick<RuleProposal, 'site' | 'account'> {
  /** Nothing but an agent could find the way. */
  needsAgent?: true;
}

/** A page whose address has the ids of one item, or of its campaign or ad group, leads to another item with that one's. */
function asBefore({ script, rows: examples }: AdWay, rows: RuleRow[], settings: AdItem[]): Way | undefined {
  if (examples.every(({ page }) => !page)) return { script };
  const byId = new Map(settings.map((item) => [item.id, item]));
  const pageOf = (row: RuleRow): string => {
    const example = examples.find(({ entity, field, page }) => page && entity === row.entity && field === row.field);
    const [from, to] = [byId.get(example?.id ?? ''), byId.get(row.id)];
    if (!example?.page || !from || !to) return '';
    const ids = new Map((['campaignId', 'adGroupId', 'id'] as const).map((name) => [from[name], to[name]]));
    const { origin, pathname, search, hash } = new URL(example.page);
    return origin + (pathname + search + hash).replace(/[\w-]+/g, (part) => ids.get(part) ?? part);
  };
  return rows.every(pageOf) ? { script, pageOf } : undefined;
}

/** A set's script that runs the routine, such as `amazon-apply-ads`, with the set as its parameter `change_set`. */
function byRoutine({ versions }: RouteDeps, { store, marketplace }: Place): Way | undefined {
  const routine = versions.newest(`${marketplace.platform.id}-apply-ads`, 'accepted');
  if (!routine) return undefined;
  const given = { params: { change_set: '' }, asOf: { at: new Date().toISOString() } };
  const values = JSON.stringify(JSON.stringify(callOf(routine, given, store, marketplace.code).values));
  return {
    script: `os.environ["SHOPMUX_PARAMS"] = json.dumps(json.loads(${values}) | {"change_set": CHANGE_SET})\n${routine.code}`,
  };
}

/** How a rule's rows reach a marketplace: the API; else the way of the last set that worked; else the platform's routine. */
export function routeFor(deps: RouteDeps, place: Place, rows: RuleRow[], settings: AdItem[]): AdRoute | undefined {
  const { connections, changes, sightings } = deps;
  const { store, marketplace } = place;
  const api = connections.siteFor(store.id, marketplace.code, rows);
  if (api) return { site: api, account: null, script: null };
  const earlier = changes.lastAdWay(store.id, marketplace.code);
  const site = earlier?.site ?? practiceSiteIn(store.context) ?? marketplace.platform.ads?.site?.(marketplace);
  if (!site) return undefined;
  const way = (earlier && asBefore(earlier, rows, settings)) ?? byRoutine(deps, place);
  // The account that an earlier set was verified in is surer than whichever the browser shows now.
  const account = earlier?.account ?? sightings.accountsOf(store.id)[site]?.account ?? null;
  return { site, account, ...(way ?? { script: null, needsAgent: true }) };
}
