import type { EventEmitter } from 'node:events';
import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';

/** How much of something each person may have in progress, so that nobody can fill the server's memory. */
export class Allowance {
  private readonly used = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly refusal: string,
  ) {}

  /** Holds the amount until the connection closes. */
  take({ id }: Caller, connection: EventEmitter, amount = 1): void {
    const usedWith = (change: number): number => (this.used.get(id) ?? 0) + change;
    if (usedWith(amount) > this.most) throw new AppError('rate_limited', this.refusal);
    this.used.set(id, usedWith(amount));
    connection.once('close', () => this.used.set(id, usedWith(-amount)));
  }
}
