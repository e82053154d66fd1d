import { type Command, Option } from 'commander';
import { type Alert, AlertState, mergedByKey, placeOf } from '../../contract/alerts.ts';
import { api } from '../connection.ts';
import { print } from '../io.ts';
import { number } from '../options.ts';

const ITEMS_SHOWN = 10;

function describe(alert: Alert): string {
  const { id, summary, figures, items, itemCount, snoozedUntil } = alert;
  const more = itemCount > ITEMS_SHOWN ? [`and ${itemCount - ITEMS_SHOWN} more`] : [];
  const details = [
    figures.map(({ label, value }) => `${label}: ${value}`).join(', '),
    [...items.slice(0, ITEMS_SHOWN), ...more].join(', '),
    snoozedUntil && `Snoozed until ${snoozedUntil}`,
  ];
  const heading = `  ${id.slice(0, 8)}  ${[placeOf(alert), summary].filter(Boolean).join(': ')}`;
  return [heading, ...details.flatMap((line) => (line ? `            ${line}` : []))].join('\n');
}

export function register(program: Command): void {
  const alerts = program.command('alerts').description('see what checks have found, and which could not run');
  alerts
    .command('list')
    .description('list the open alerts')
    .option('--store <store>', 'of one store')
    .addOption(new Option('--state <state>', 'in place of the open ones').choices(AlertState.options))
    .action(async (filter: { store?: string; state?: AlertState }) => {
      const listed = await api.listAlerts(filter);
      const blocks = mergedByKey(listed).map((merged) => {
        const [{ kind, key, raisedBy }] = merged;
        return [`${kind === 'unchecked' ? 'Not checked' : key} (${raisedBy})`, ...merged.map(describe)].join('\n');
      });
      print(listed, blocks.join('\n\n') || `No ${filter.state ?? 'open'} alerts.`);
    });
  alerts
    .command('dismiss <id...>')
    .description('hide alerts until there is something new in them')
    .action(async (ids: string[]) => print(await api.dismissAlerts({ ids }), 'Dismissed.'));
  alerts
    .command('snooze <id...>')
    .description('hide alerts for a while; those that are still true are then told again')
    .option('--days <n>', 'for how long', number, 1)
    .action(async (ids: string[], { days }: { days: number }) =>
      print(await api.snoozeAlerts({ ids, days }), 'Snoozed.'),
    );
  alerts
    .command('restore <id...>')
    .description('put snoozed or dismissed alerts back in the inbox')
    .action(async (ids: string[]) => print(await api.restoreAlerts({ ids }), 'Restored.'));
}
