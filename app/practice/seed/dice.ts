import { hash } from 'node:crypto';

/** The same seed always gives the same throws. */
export class Dice {
  #state: number;

  constructor(...seed: string[]) {
    this.#state = hash('sha256', seed.join('/'), 'buffer').readUInt32BE();
  }

  fraction(): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.#state / 2 ** 32;
  }

  between(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1));
  }

  chance(share: number): boolean {
    return this.fraction() < share;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  digits(count: number): string {
    return Array.from({ length: count }, (_, place) => this.between(place ? 0 : 1, 9)).join('');
  }
}
