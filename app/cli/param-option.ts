import { InvalidArgumentError } from 'commander';

function withParam(pair: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  if (earlier && Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...earlier, [name]: value };
}

export const PARAM = ['--param <name=value>', 'a parameter of the routine (repeatable)', withParam] as const;
