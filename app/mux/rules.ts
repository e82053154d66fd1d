import { AppError } from '../contract/errors.ts';
import type { SiteRule } from '../contract/sites.ts';
import { DomainPolicy, NO_RULES } from '../policy/domains.ts';
import { matches, type Pattern, parsePattern } from '../policy/patterns.ts';
import { redactorFor } from '../policy/redaction.ts';
import { say } from './messages.ts';
import type { RuleSnapshot, UsableSecret } from './types.ts';

/** The old value where the new one says the same, so that the mux leaves running browsers alone. */
export function unlessSame<T>(old: T | undefined, value: T): T {
  return old !== undefined && !(value instanceof Error) && JSON.stringify(old) === JSON.stringify(value) ? old : value;
}

/** A store's rules as they stand, parsed once. */
export class StoreRules {
  readonly domains: DomainPolicy;
  readonly paused: boolean;
  readonly secrets: UsableSecret[];
  readonly redact: (text: string) => string;
  readonly sites: { rule: SiteRule; patterns: Pattern[] }[];

  constructor(
    snapshot: Omit<RuleSnapshot, 'ownPorts'>,
    storeId: string | null,
    readonly ownPorts: number[],
  ) {
    const access = storeId === null ? { ...NO_RULES, paused: false, secrets: [] } : snapshot.stores.get(storeId);
    if (!access) throw new AppError('not_found', say.storeRemoved());
    if (access instanceof Error) throw access;
    this.domains = new DomainPolicy(access, ownPorts);
    this.paused = access.paused;
    this.secrets = access.secrets;
    this.redact = redactorFor(access.secrets);
    this.sites = snapshot.siteRules.map((rule) => ({ rule, patterns: rule.match.map(parsePattern) }));
  }

  sitesAt(url: URL): SiteRule[] {
    return this.sites
      .filter(({ patterns }) => patterns.some((each) => matches(each, url, 'allow')))
      .map(({ rule }) => rule);
  }
}

export const PAUSED = say.paused();
