import type { z } from 'zod';
import type { Rule, RuleResult } from '../contract/rules.ts';
import { packJson, unpackJson } from '../contract/stored-text.ts';
import type { Feed } from '../platform/feed.ts';
import { type Database, selectValue } from '../storage/database.ts';
import { AS_FLAG, AS_JSON, SqlTable } from '../storage/sql-table.ts';

export interface StoredRule
  extends Pick<Rule, 'id' | 'name' | 'template' | 'params' | 'target' | 'version' | 'paused' | 'createdAt'> {
  userId: string;
}

export interface StoredResult extends Omit<z.input<typeof RuleResult>, 'storeId' | 'store' | 'storeName' | 'at'> {
  /** The items of each finding, by key, as of the last run that could check. */
  found: Record<string, string[]>;
}

/** Rules, and each one's latest run in each store. */
export class RuleRecords extends SqlTable<StoredRule> {
  constructor(
    database: Database,
    private readonly feed: Feed,
  ) {
    const codecs = { params: AS_JSON, target: AS_JSON, paused: AS_FLAG };
    super(database, 'rules', { codecs, changed: () => this.announce() });
  }

  all(): StoredRule[] {
    return this.select('ORDER BY rowid');
  }

  find(id: string): StoredRule | undefined {
    return this.select('WHERE id = ?', id)[0];
  }

  /** By store, when the rule last ran there. */
  runTimes(ruleId: string): Map<string, number> {
    const times = this.database.prepare<[string], [string, number]>(
      'SELECT storeId, at FROM rule_runs WHERE ruleId = ?',
    );
    return new Map(times.raw().all(ruleId));
  }

  results(ruleId: string, storeId: string): StoredResult[] {
    const sql = 'SELECT results FROM rule_runs WHERE ruleId = ? AND storeId = ?';
    const json = selectValue<string>(this.database, sql, ruleId, storeId);
    return json ? unpackJson(json) : [];
  }

  saveRun(ruleId: string, storeId: string, at: number, results: StoredResult[]): void {
    this.database.prepare('REPLACE INTO rule_runs VALUES (?, ?, ?, ?)').run(ruleId, storeId, at, packJson(results));
  }

  forgetRun(ruleId: string, storeId: string): void {
    this.database.prepare('DELETE FROM rule_runs WHERE ruleId = ? AND storeId = ?').run(ruleId, storeId);
  }

  announce(): void {
    this.feed.publish({ topic: 'rules', storeId: null });
  }
}
