import { AppError } from '../contract/errors.ts';
import type { ApprovedSite } from '../contract/stores.ts';
import type { Message } from '../contract/text.ts';
import { findMarketplace } from '../marketplaces/marketplaces.ts';
import type { Feed } from '../platform/feed.ts';
import { siteOf, sitesLinkedIn, sitesNamedIn, sitesOfPattern } from '../policy/sites.ts';
import type { Skills } from '../skills/skills.ts';
import { type Database, selectRows } from '../storage/database.ts';
import type { Secrets } from '../stores/secrets.ts';
import type { Stores } from '../stores/stores.ts';
import type { TaskRecords } from '../task-records/records.ts';
import type { TaskRow } from '../task-records/row.ts';
import type { Approvals } from './approvals.ts';
import { joinDecision } from './items.ts';
import { say } from './messages.ts';

const MAX_OPEN = 5;
const ADDRESS_CHARACTERS = 600;
/** The subject's store, for a task that has none. Its approvals end with it. */
const NO_STORE = 'none';

interface SiteDeps {
  database: Database;
  feed: Feed;
  stores: Stores;
  secrets: Secrets;
  skills: Pick<Skills, 'library' | 'siteRules'>;
  records: TaskRecords;
  approvals: Approvals;
}

type AppliedSet = { site: string; proposedIn: string } & Record<'steps' | 'decidedBy' | 'follows', string | null>;

/** Whether a model chooses where the task goes: an agent, or a routine that an agent has written and nobody has read. */
function isAgents({ kind, job, parent }: TaskRow): boolean {
  return kind === 'agent' || (job.routine?.replay === true && parent !== null);
}

function hostsOf(marketplaces: (string | null)[]): string[] {
  const known = marketplaces.flatMap((code) => (code && findMarketplace(code)) || []);
  return known.flatMap(({ host, platform }) => [host ?? [], platform.domains ?? []].flat());
}

/** Which sites an agent may contact: those that someone other than an agent has named, and those that a person has approved. */
export class SiteApprovals {
  private readonly byTask = new Map<string, ReadonlySet<string> | undefined>();
  private ofSkills: string[] | undefined;

  constructor(private readonly deps: SiteDeps) {
    deps.feed.subscribe(({ topic }) => {
      this.byTask.clear();
      if (topic === 'skills') this.ofSkills = undefined;
    });
    deps.approvals.onDecided('site', ({ store, id: site }, decision, by) => {
      if (decision !== 'approved' || !deps.stores.find(store)) return;
      deps.database
        .prepare('INSERT OR IGNORE INTO approved_sites VALUES (?, ?, ?, ?)')
        .run(store, site, by.name, new Date().toISOString());
      deps.feed.publish({ topic: 'stores', storeId: store });
      // The store's other tasks that wait for this site. Deciding one comes back here for the next.
      const other = deps.approvals.items.openAbout({ type: 'site', store, id: site });
      if (other) deps.approvals.settle(other, 'approved', by);
    });
  }

  list(storeId: string): ApprovedSite[] {
    const sql = 'SELECT site, approvedBy, approvedAt FROM approved_sites WHERE storeId = ? ORDER BY site';
    return selectRows(this.deps.database, sql, storeId);
  }

  remove(storeId: string, site: string): void {
    const { database, feed } = this.deps;
    const { changes } = database
      .prepare('DELETE FROM approved_sites WHERE storeId = ? AND site = ?')
      .run(storeId, site);
    if (!changes) throw new AppError('not_found', say.noApprovedSite({ site }));
    feed.publish({ topic: 'stores', storeId });
  }

  /** Undefined for a task that goes where a person's own code or client says. */
  knownTo(taskId: string): ReadonlySet<string> | undefined {
    if (!this.byTask.has(taskId)) {
      const row = this.deps.records.get(taskId);
      const set = this.setAppliedBy(row);
      const sites =
        isAgents(row) || set?.isAgents
          ? [...this.namedBySkills(), ...this.namedByStore(row), ...this.namedByPeople(row), ...(set?.sites ?? [])]
          : undefined;
      this.byTask.set(taskId, sites && new Set(sites));
    }
    return this.byTask.get(taskId);
  }

  /** Asks a person, unless this task has asked already. Gives the reason for refusing meanwhile. */
  ask(taskId: string, url: URL): Message {
    const { records, approvals } = this.deps;
    const { storeId, endedAt } = records.get(taskId);
    const site = siteOf(url);
    const subject = { type: 'site', store: storeId ?? NO_STORE, id: site } as const;
    const earlier = approvals.items.about(taskId, subject);
    if (endedAt || earlier?.decision) return say.siteDenied({ site });
    const needed = say.siteNeedsApproval({ site });
    if (!earlier) {
      const open = approvals.items.openFor(taskId).filter((item) => item.subject?.type === 'site');
      if (open.length >= MAX_OPEN) return say.tooManySites({ needed, max: MAX_OPEN });
      // Redacted before it is cut, so that no part of a secret is left.
      const address = records.redact(taskId, url.href).slice(0, ADDRESS_CHARACTERS);
      const text = say.siteRequest({ site, scope: storeId ? say.forStore() : say.forTask(), address });
      approvals.ask(taskId, { kind: 'approval', subject, text });
    }
    return say.siteAsked({ needed });
  }

  /** An agent's change set, or its steps, go only where that agent could, and to a site that a person saw on the approval. */
  private setAppliedBy({ job }: TaskRow): { isAgents: boolean; sites: string[] } | undefined {
    if (!job.applies) return undefined;
    const query = this.deps.database.prepare<[string], AppliedSet>(
      `SELECT site, steps, proposedIn, decidedBy, coalesce(retries, undoes) AS follows
       FROM change_sets ${joinDecision('changes')} WHERE id = ?`,
    );
    const set = query.get(job.applies);
    let first = set;
    while (first?.follows) first = query.get(first.follows);
    if (!set || !first) return undefined;
    const proposer = this.deps.records.get(first.proposedIn);
    const isNamed = first.decidedBy !== null || !isAgents(proposer);
    const sites = [...this.namedByPeople(proposer), ...(isNamed ? [siteOf(new URL(set.site))] : [])];
    return { isAgents: isAgents(proposer) || set.steps !== null, sites };
  }

  private namedBySkills(): string[] {
    const { skills } = this.deps;
    this.ofSkills ??= [
      ...skills.siteRules().flatMap(({ match }) => match.flatMap(sitesOfPattern)),
      ...[...skills.library().files.values()].flatMap((content) => sitesLinkedIn(content.toString())),
    ];
    return this.ofSkills;
  }

  private namedByStore({ id, storeId, marketplace }: TaskRow): string[] {
    const { stores, secrets, records, approvals } = this.deps;
    const store = storeId && stores.find(storeId);
    if (!store) {
      const items = records.events(id, 'answered').flatMap(({ item }) => approvals.items.find(item) ?? []);
      return items.flatMap(({ subject, decision }) =>
        subject?.type === 'site' && decision === 'approved' ? subject.id : [],
      );
    }
    return [
      ...this.list(store.id).map(({ site }) => site),
      ...[store.name, store.context].flatMap(sitesNamedIn),
      ...[
        ...secrets.list(store.id).flatMap(({ sites }) => sites),
        ...hostsOf([...store.accounts, marketplace]),
      ].flatMap(sitesOfPattern),
    ];
  }

  /** In this task and in those that led to it. A subtask's first message is its goal, which an agent wrote. */
  private namedByPeople(row: TaskRow): string[] {
    const { records } = this.deps;
    const words = records.events(row.id, 'message', 'answered').slice(row.parent ? 1 : 0);
    const program = row.job.routine?.replay ? undefined : records.programOf({ ...row, kind: 'routine' });
    const earlier = records.select('WHERE id = ?', row.parent ?? row.job.distils?.source ?? '');
    return [
      ...words.flatMap(({ text }) => sitesNamedIn(text ?? '')),
      ...(program ? sitesLinkedIn(`${program.code} ${JSON.stringify(program.values)}`) : []),
      ...earlier.flatMap((each) => this.namedByPeople(each)),
    ];
  }
}
