import { type Command, InvalidArgumentError, Option } from 'commander';
import { AUTONOMY_LEVELS } from '../contract/choices.ts';
import type { Limits } from '../contract/limits.ts';

/** Parses an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses an option that is a number. */
export function number(value: string): number {
  if (!/^\d+(\.\d+)?$/.test(value)) throw new InvalidArgumentError('Give a number.');
  return Number(value);
}

function withParam(pair: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  if (earlier && Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...earlier, [name]: value };
}

export const PARAM = ['--param <name=value>', 'a parameter of the routine (repeatable)', withParam] as const;
export const YES = ['-y, --yes', 'do not ask'] as const;
export const MARKETPLACE = [
  '--marketplace <code>',
  'the country to work in, such as DE or amazon-DE; for any other shop, its currency',
] as const;

export function autonomyOption(description: string): Option {
  return new Option('--autonomy <level>', description).choices(AUTONOMY_LEVELS);
}

type AddCommand<T> = <O>(usage: string, description: string, act: (name: string, options: O) => Promise<T>) => Command;

/** Adds commands to the group that act on the one thing that they name, and then show it. */
export function commandsShowing<T>(group: Command, show: (thing: T) => void | Promise<void>): AddCommand<T> {
  return (usage, description, act) =>
    group
      .command(usage)
      .description(description)
      .action(async (name: string, options) => show(await act(name, options)));
}

export interface LimitOptions {
  maxSteps?: number;
  maxMinutes?: number;
  maxSpend?: number;
}

export function withLimitOptions(command: Command): Command {
  return command
    .option('--max-steps <n>', 'limit on a task’s tool calls', number)
    .option('--max-minutes <n>', 'limit on a task’s working time', number)
    .option('--max-spend <usd>', 'limit on a task’s model spend', number);
}

export function limitsOf({ maxSteps, maxMinutes, maxSpend }: LimitOptions): Limits {
  return { steps: maxSteps, minutes: maxMinutes, spendUsd: maxSpend };
}
