import { readFileSync } from 'node:fs';
import type { Account } from '../../app/practice/index.ts';

/** Python that exports a practice account's sales report and prints its totals. It signs in with the store's secrets. */
export function salesReportScript(url: string, account: Account): string {
  const settings = `SITE = ${JSON.stringify(url)}\nEMAIL = ${JSON.stringify(account.email)}\n\n`;
  return settings + readFileSync(new URL('sales-report.script.py', import.meta.url), 'utf8');
}
