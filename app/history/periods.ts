import { AppError } from '../contract/errors.ts';
import type { Span } from '../contract/history.ts';
import { periodOf, dayIn } from '../platform/dates.ts';
import { say } from './messages.ts';

/** A period in words, by this computer's calendar. */
export function spanOf(period: string): Span {
  try {
    return periodOf(period.replace(/^\d{4}$/, '$&-01..$&-12'), dayIn(undefined));
  } catch {
    throw new AppError('invalid', say.badPeriod({ period }));
  }
}
