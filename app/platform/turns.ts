/** For each key, one piece of work at a time, in the order of asking. */
export class Turns {
  private readonly latest = new Map<string, Promise<unknown>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.latest.get(key) ?? Promise.resolve()).then(work, work);
    this.latest.set(key, turn);
    return turn.finally(() => this.latest.get(key) === turn && this.latest.delete(key));
  }

  busyKeys(): string[] {
    return [...this.latest.keys()];
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.latest.values());
  }
}
