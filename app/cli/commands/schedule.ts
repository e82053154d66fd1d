import type { Command } from 'commander';
import { parseInput } from '../../analysis/operations.ts';
import { Preview, type Schedule } from '../../contract/schedules.ts';
import { oneLine } from '../../platform/text.ts';
import { type JobOptions, reportBatch, targetOf, WAIT_FOR_BATCH, withJobOptions, workOf } from '../batches.ts';
import { api, storeNames } from '../connection.ts';
import { columns, confirm, print, printTable } from '../io.ts';
import { commandsShowing, number, YES } from '../options.ts';
import { describeTiming, localTime, timingOf, type TimingOptions, withTimingOptions } from '../timing-options.ts';

type Options = JobOptions & TimingOptions;

function whatOf({ work: { routine, params = {}, goal } }: Schedule): string {
  const pairs = Object.entries(params).map(([name, value]) => ` ${name}=${value}`);
  return routine ? `the routine ${routine}${pairs.join('')}` : (goal ?? 'a script');
}

async function show(schedule: Schedule): Promise<void> {
  const { id, name, paused, timing, target, plan, problem, nextRuns, lastBatch, owner } = schedule;
  const names = await storeNames('name');
  const named = target.stores?.flatMap((store) => names.get(store) ?? []).join(', ');
  const lines = [
    `Schedule ${name} (${id.slice(0, 8)})${paused ? ': paused' : ''}`,
    `Runs:  ${whatOf(schedule)}, with the rights of ${owner}`,
    `In:    ${named ?? (target.tag ? `the stores tagged ${target.tag}` : 'all stores')}`,
    `When:  ${describeTiming(timing)}`,
    !paused && `Next:  ${nextRuns.map((run) => localTime(run, timing.zone)).join('\n       ')}`,
    lastBatch && `Last:  ${lastBatch.status} (batch ${lastBatch.id.slice(0, 8)})`,
    plan?.text && `\nPlan (${plan.status}):\n${plan.text}`,
    problem && `\n${problem}`,
  ];
  print(schedule, lines.filter(Boolean).join('\n'));
}

async function list(): Promise<void> {
  printTable(await api.listSchedules({}), 'No schedules.', ({ id, name, timing, nextRuns, lastBatch, problem }) => ({
    ID: id.slice(0, 8),
    NAME: oneLine(name, 40),
    WHEN: describeTiming(timing),
    NEXT: nextRuns[0] ? localTime(nextRuns[0], timing.zone) : 'paused',
    LAST: lastBatch?.status ?? '',
    PROBLEM: oneLine(problem ?? '', 60),
  }));
}

async function showPreview({
  from,
  count,
  ...options
}: TimingOptions & { from?: string; count?: number }): Promise<void> {
  const { preview } = await import('../../schedules/timing.ts');
  const input = parseInput(Preview, { timing: timingOf(options), from, count });
  const times = preview(input, Date.now());
  const rows = times.map((time) => [localTime(time, input.timing.zone), time]);
  print(times, columns([input.timing.zone, 'UTC'], rows, 'It never comes.'));
}

async function edit(reference: string, options: Options & { name?: string }): Promise<Schedule> {
  const old = await api.getSchedule({ schedule: reference });
  const [timing, work] = [timingOf(options, old.timing), await workOf(options, old.work)];
  return api.editSchedule({ schedule: old.id, name: options.name, timing, target: targetOf(options), work });
}

async function showState(schedule: string, { clear }: { clear?: string }): Promise<void> {
  if (clear) await api.clearScheduleState({ schedule, store: clear });
  const [state, names] = await Promise.all([api.listScheduleState({ schedule }), storeNames('name')]);
  printTable(state, 'Nothing is saved.', ({ storeId, key, value }) => ({
    STORE: names.get(storeId) ?? '',
    KEY: key,
    VALUE: oneLine(JSON.stringify(value), 80),
  }));
}

export function register(program: Command): void {
  const group = program.command('schedule').description('run a job at set times');
  const command = commandsShowing(group, show);

  const add = command('add <name>', 'add a schedule', async (name, options: Options) => {
    const job = { target: targetOf(options) ?? {}, work: (await workOf(options)) ?? {} };
    return api.addSchedule({ name, timing: timingOf(options), ...job });
  });
  const change = command('edit <schedule>', 'change what is given, and keep the rest', edit);
  for (const each of [add, change.option('--name <name>', 'a new name')]) withJobOptions(withTimingOptions(each));
  group.command('list').description('list schedules, with the next run of each').action(list);
  command('show <schedule>', 'show one, with its next runs', (schedule) => api.getSchedule({ schedule }));
  command('pause <schedule>', 'start no more runs', (schedule) => api.editSchedule({ schedule, paused: true }));
  command('resume <schedule>', 'go on from the next fire time', (schedule) =>
    api.editSchedule({ schedule, paused: false }),
  );
  command('plan <schedule>', 'have its goal planned anew', (schedule) => api.planSchedule({ schedule }));
  group
    .command('run <schedule>')
    .description('run it now')
    .option(...WAIT_FOR_BATCH)
    .action(async (schedule: string, { wait }: { wait?: boolean }) => {
      await reportBatch(await api.runSchedule({ schedule }), wait);
    });
  group
    .command('state <schedule>')
    .description('show what its runs have saved for each store')
    .option('--clear <store>', 'first forget this store’s')
    .action(showState);
  group
    .command('remove <schedule>')
    .description('remove it, with its saved state')
    .option(...YES)
    .action(async (schedule: string, { yes }: { yes?: boolean }) => {
      const { id, name } = await api.getSchedule({ schedule });
      await confirm(`Remove ${name}, with its saved state?`, yes);
      print(await api.removeSchedule({ schedule: id }), `Removed ${name}.`);
    });
  withTimingOptions(group.command('preview').description('show fire times; needs no server'))
    .option('--from <iso>', 'after this time, in place of now')
    .option('--count <n>', 'how many (5 if left out)', number)
    .action(showPreview);
}
