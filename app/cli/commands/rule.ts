import { type Command, InvalidArgumentError, Option } from 'commander';
import { type PermissionTerms, USUAL_TERMS } from '../../contract/permissions.ts';
import type { PreviewDay, Rule, RulePreview, RuleResult, RuleTemplate } from '../../contract/rules.ts';
import { oneLine } from '../../platform/text.ts';
import { type JobOptions, targetOf, withTargetOptions } from '../batches.ts';
import { api } from '../connection.ts';
import { confirm, print, printTable, tableOf } from '../io.ts';
import { commandsShowing, number, PARAM, repeated, YES } from '../options.ts';

type Options = Pick<JobOptions, 'store' | 'tag' | 'all' | 'param'> & { template?: string };
type PermitOptions = Partial<Omit<PermissionTerms, 'fields'>> & {
  field?: PermissionTerms['fields'];
  store?: string[];
  yes?: boolean;
};

const percent = (share: number): string => `${Number((share * 100).toFixed(2))}%`;

function share(given: string): number {
  const value = given.endsWith('%') ? number(given.slice(0, -1)) / 100 : number(given);
  if (value > 1) throw new InvalidArgumentError('Give a fraction or a percentage: 0.2 or 20%.');
  return value;
}

function withDefinition(command: Command): Command {
  return withTargetOptions(command.option(PARAM[0], 'a parameter of the template (repeatable)', PARAM[2]));
}

function describeTemplate({ name, description, params }: RuleTemplate): string {
  const lines = params.map(
    (param) => `    ${param.name}=${param.default}  ${param.label}${param.fromStore ? ' (or the store’s own)' : ''}`,
  );
  return [name, `  ${description}`, ...lines].join('\n');
}

function describeTerms({ fields, direction, maxStep, maxWeek, rowsPerDay }: PermissionTerms): string {
  const way = direction === 'both' ? 'up or down' : direction;
  const bounds = `${way}, by up to ${percent(maxStep)} a step and ${percent(maxWeek)} in 7 days, `;
  return `${fields.join(', ')}: ${fields.join() === 'negative_exact' ? '' : bounds}up to ${rowsPerDay} rows a day in each store`;
}

function describeResult({ problem, alerts, permitted, waiting }: RuleResult): string {
  const parts = [
    problem,
    permitted && `${permitted.rowCount} rows approved by the permission (change set ${permitted.id.slice(0, 8)}).`,
    waiting && `${waiting.rowCount} rows wait for a person (change set ${waiting.id.slice(0, 8)}).`,
    ...alerts,
  ];
  return parts.filter(Boolean).join(' ') || 'Nothing to do.';
}

function whereOf({ target: { tag, all }, stores }: Rule): string {
  const count = `${stores.length} ${stores.length === 1 ? 'store' : 'stores'}`;
  return all ? `all stores (${stores.length})` : tag ? `${count} tagged ${tag}` : count;
}

function stateOf({ paused, results }: Rule): string {
  const troubles = (['stopped', 'unchecked'] as const).flatMap((status) => {
    const count = results.filter((result) => result.status === status).length;
    return count ? `${status} in ${count}` : [];
  });
  return paused ? 'paused' : troubles.join(', ') || 'on';
}

function show(rule: Rule): void {
  const { id, name, template, params, permission, results, owner } = rule;
  const pairs = Object.entries(params).map(([key, value]) => ` ${key}=${value}`);
  const runs = tableOf(results, 'It has not run yet. `shopmux rule preview` shows what it would do.', (result) => ({
    STORE: result.store,
    MARKETPLACE: result.marketplace ?? '',
    'LAST RUN (UTC)': result.at.slice(0, 16),
    RESULT: describeResult(result),
  }));
  const lines = [
    `Rule ${name} (${id.slice(0, 8)}): ${stateOf(rule)}`,
    `Does:        ${template}${pairs.join('')}, with the rights of ${owner}`,
    `In:          ${whereOf(rule)}`,
    `Permission:  ${permission ? `${describeTerms(permission)}. Given by ${permission.grantedBy} for ${permission.stores.length} of its stores (${permission.id.slice(0, 8)})` : 'none, so any change waits for a person'}`,
    '',
    runs,
  ];
  print(rule, lines.join('\n'));
}

function gistOf({ problem, rowCount, alerts }: PreviewDay): string {
  const parts = [
    problem,
    rowCount && `${rowCount} ${rowCount === 1 ? 'change' : 'changes'}.`,
    ...alerts.map(({ summary }) => summary),
  ];
  return parts.filter(Boolean).join(' ') || 'Nothing.';
}

function describePreview({ storeName, marketplace, now, past }: RulePreview[number]): string {
  const rows = tableOf(now.rows, '', ({ label, field, before, after, bid, permitted, reason }) => ({
    ITEM: oneLine(label, 60),
    FIELD: field,
    BEFORE: before ?? '',
    AFTER: bid ? `${after} at ${bid}` : after,
    APPLIES: permitted ? 'unasked' : 'asks',
    REASON: reason,
  }));
  const lines = [
    `${storeName}${marketplace ? ` (${marketplace})` : ''}`,
    ...past.map((day) => `  ${day.day}  ${gistOf(day)}`),
    `  Now         ${gistOf(now)}`,
    ...now.alerts.flatMap(({ items }) => (items.length ? `              ${items.join(', ')}` : [])),
    rows,
  ];
  return lines.filter(Boolean).join('\n');
}

async function preview(
  rule: string | undefined,
  { days, template, ...options }: Options & { days?: number },
): Promise<void> {
  const target = targetOf(options);
  if (rule ? template || target || options.param : !template)
    throw new Error('Name a rule, or else give --template with its stores and parameters.');
  const result = await (rule
    ? api.previewRule({ rule, days })
    : api.previewNewRule({ template: template!, params: options.param, target: target ?? {}, days }));
  print(result, result.map(describePreview).join('\n\n') || 'The rule has no store.');
}

async function edit(reference: string, options: Options & { name?: string; unset?: string[] }): Promise<Rule> {
  const { id, params, version } = await api.getRule({ rule: reference });
  const kept = Object.entries(params).filter(([name]) => !options.unset?.includes(name));
  const changes = {
    name: options.name,
    params: { ...Object.fromEntries(kept), ...options.param },
    target: targetOf(options),
  };
  return api.editRule({ rule: id, version, ...changes });
}

async function permit(reference: string, { field, store, yes, ...bounds }: PermitOptions): Promise<Rule> {
  const { id, name, template, version, stores } = await api.getRule({ rule: reference });
  const { permittable } = (await api.listRuleTemplates({})).find((each) => each.name === template)!;
  // With no field to permit, the server says why.
  const fields = field ?? (permittable.length ? permittable : ['bid' as const]);
  const terms = { fields, ...USUAL_TERMS[fields[0]!], ...bounds };
  const covered = store ?? stores;
  await confirm(
    `Let ${name} change, with nobody asked, in ${covered.length} of its stores, ${describeTerms(terms)}?`,
    yes,
  );
  return api.grantPermission({ rule: id, version, stores: covered, ...terms });
}

export function register(program: Command): void {
  const group = program.command('rule').description('watch history, and raise alerts or make changes, with no model');
  const command = commandsShowing(group, show);

  group
    .command('templates')
    .description('list the kinds of rule, with their parameters')
    .action(async () => {
      const all = await api.listRuleTemplates({});
      print(all, all.map(describeTemplate).join('\n\n'));
    });
  withDefinition(
    command('add <name>', 'add a rule', (name, { template = '', paused, ...options }: Options & { paused?: boolean }) =>
      api.addRule({ name, template, paused, params: options.param, target: targetOf(options) ?? {} }),
    ).requiredOption('--template <name>', 'one of `shopmux rule templates`'),
  ).option('--paused', 'do not turn it on yet');
  withDefinition(
    group
      .command('preview [rule]')
      .description('show what a rule would do now, and would have done on past days')
      .option('--days <n>', 'how many past days (7 if left out)', number)
      .option('--template <name>', 'preview a rule that is not saved'),
  ).action(preview);
  group
    .command('list')
    .description('list rules')
    .action(async () => {
      printTable(await api.listRules({}), 'No rules.', (rule) => ({
        ID: rule.id.slice(0, 8),
        NAME: oneLine(rule.name, 40),
        TEMPLATE: rule.template,
        IN: whereOf(rule),
        STATE: stateOf(rule),
        PERMITTED: rule.permission?.fields.join(', ') ?? '',
      }));
    });
  command('show <rule>', 'show one, with its latest run in each store', (rule) => api.getRule({ rule }));
  command('run <rule>', 'run it now', (rule) => api.runRule({ rule }));
  withDefinition(
    command('edit <rule>', 'change what is given; that withdraws its permission, unless it is the name', edit),
  )
    .option('--unset <name>', 'give a parameter its default again (repeatable)', repeated)
    .option('--name <name>', 'a new name');
  command('pause <rule>', 'stop it, and take back what it has under way', (rule) =>
    api.editRule({ rule, paused: true }),
  );
  command('resume <rule>', 'turn it on, also after an unusual volume', (rule) => api.editRule({ rule, paused: false }));
  command('permit <rule>', 'let it make some changes with nobody asked', permit)
    .option('--field <field>', 'bid, budget or negative_exact; the rule’s own if left out (repeatable)', repeated)
    .addOption(
      new Option('--direction <way>', 'down for bids and up for budgets, if left out').choices(['down', 'up', 'both']),
    )
    .option('--max-step <share>', 'the largest change of an amount (25% if left out)', share)
    .option('--max-week <share>', 'the same over 7 days (25% if left out)', share)
    .option('--rows-per-day <n>', 'in each store (20 if left out)', number)
    .option('--store <store>', 'cover only this one of its stores (repeatable)', repeated)
    .option(...YES);
  command('withdraw <rule>', 'withdraw its permission at once', (rule) => api.withdrawPermission({ rule }));
  group
    .command('remove <rule>')
    .description('remove it, with its permission, alerts and waiting change sets')
    .option(...YES)
    .action(async (rule: string, { yes }: { yes?: boolean }) => {
      const { id, name } = await api.getRule({ rule });
      await confirm(`Remove ${name}?`, yes);
      print(await api.removeRule({ rule: id }), `Removed ${name}.`);
    });
}
