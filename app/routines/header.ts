import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { AppError, textOf } from '../contract/errors.ts';
import { clauses } from '../contract/text.ts';
import { problemOf, rule } from '../contract/validation.ts';
import { dayIn } from '../platform/dates.ts';
import { say } from './messages.ts';
import { DeclaredParam, ownWords, valueOf } from './params.ts';

const MAX_PARAMS = 20;

const Header = z.strictObject({
  description: ownWords(500),
  /** Where the site's days begin. */
  zone: z.string().optional(),
  /** It goes through all the store's marketplaces, so no task that is in one of them runs beside it. */
  switchesMarketplace: z.boolean().optional(),
  params: z
    .record(z.string().regex(/^[a-z][a-z\d_]{0,39}$/), DeclaredParam, rule(say.paramName()))
    .refine((params) => Object.keys(params).length <= MAX_PARAMS, rule(say.tooManyParams({ max: MAX_PARAMS })))
    .default({}),
});
export type Header = z.infer<typeof Header>;

function parse(code: string): Header {
  const block = /^# ---\n((?:#.*\n)*?)# ---$/m.exec(code)?.[1];
  if (!block) throw new AppError('invalid', say.noHeader());
  const header = Header.parse(parseYaml(block.replace(/^# ?/gm, ''), { logLevel: 'error' }));
  const today = dayIn(header.zone);
  for (const [name, param] of Object.entries(header.params)) {
    if (param.type === 'choice' && !param.options) throw new AppError('invalid', say.noOptions({ name }));
    if (param.default !== undefined) valueOf(name, param, param.default, today);
  }
  return header;
}

/** A routine says what it is and takes in a comment, so the server never runs one to find out. */
export function headerOf(code: string): Header {
  try {
    return parse(code);
  } catch (error) {
    throw new AppError(
      'invalid',
      say.badHeader({
        problem:
          error instanceof z.ZodError
            ? clauses(
                error.issues.map((issue) => say.atPath({ path: issue.path.join('.'), problem: problemOf(issue) })),
              )
            : textOf(error),
      }),
    );
  }
}

export function withPlainLines(code: string): string {
  return code.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}
