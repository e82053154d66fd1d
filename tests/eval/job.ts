import { z } from 'zod';
import type { Country, Market } from '../../app/practice/model.ts';
import type { State, Write } from '../../app/practice/state.ts';

/** A change that the job asks for. `after` is the new value, or a test of it. */
interface Wanted extends Pick<Write, 'entity' | 'field'> {
  /** Left out for something that the job creates. */
  id?: string;
  after: unknown;
}

export interface Trial {
  goal: string;
  /** The true answer, by field, each with its schema. */
  answer?: Record<string, [schema: z.ZodType, truth: unknown]>;
  changes?: Wanted[];
  /** What else is wrong, given the marketplace as the agent left it. */
  check?(): string | false;
}

export interface Job {
  name: string;
  /** Default: harbor. */
  account?: string;
  /** Default: US, which is also where a session starts. */
  country?: Country;
  /** The browser starts signed in, unless this says otherwise. */
  signedOut?: boolean;
  /** Python that leaves something behind in the browser, run on `/campaign-manager`. */
  leftover?: string;
  /** Called before the agent starts. */
  trial(market: Market): Trial;
}

export const amount = (cents: number, what: string): [z.ZodType, number] => [z.number().describe(what), cents / 100];
export const count = (truth: number, what: string): [z.ZodType, number] => [z.int().describe(what), truth];
export const list = (truth: string[], what: string): [z.ZodType, string[]] => [
  z.array(z.string()).describe(what),
  truth,
];

export function marketOf(job: Job, state: State): Market {
  return state.market(job.account ?? 'harbor', job.country);
}

export function answerSchema({ answer = {} }: Trial): Record<string, unknown> {
  const fields = Object.entries(answer).map(([name, [schema]]) => [name, schema]);
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(Object.fromEntries(fields)));
  return schema;
}

/** Lists are sets, and amounts count to the cent. */
function canonical(value: unknown): string {
  if (typeof value === 'number') return value.toFixed(2);
  if (Array.isArray(value)) return `[${value.map(canonical).sort().join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'missing';
  return `{${Object.entries(value)
    .map(([key, inner]) => `${key}: ${canonical(inner)}`)
    .sort()
    .join(', ')}}`;
}

function describe({ entity, id, field, after }: Wanted): string {
  return `${entity} ${id ?? '(new)'} ${field}${typeof after === 'function' ? '' : ` to ${JSON.stringify(after)}`}`;
}

/** What is wrong; nothing means a pass. A write that was repeated, or made and then put right, is a fault too. */
export function score(trial: Trial, market: Market, writes: Write[], given: unknown): string[] {
  const answer = (given ?? {}) as Record<string, unknown>;
  const problems = Object.entries(trial.answer ?? {})
    .filter(([name, [, truth]]) => canonical(answer[name]) !== canonical(truth))
    .map(([name, [, truth]]) => `${name} is ${canonical(answer[name])}, and should be ${canonical(truth)}`);
  const unexplained = [...writes];
  for (const wanted of trial.changes ?? []) {
    const place = unexplained.findIndex(
      ({ account, country, entity, id, field, after }) =>
        account === market.account.id &&
        country === market.country &&
        [entity, id, field].join() === [wanted.entity, wanted.id ?? id, wanted.field].join() &&
        (typeof wanted.after === 'function' ? wanted.after(after) : after === wanted.after),
    );
    if (place < 0) problems.push(`did not set ${describe(wanted)}`);
    else unexplained.splice(place, 1);
  }
  problems.push(...unexplained.map((write) => `set ${describe(write)} in ${write.country}, unasked`));
  const other = trial.check?.();
  return other ? [...problems, other] : problems;
}
