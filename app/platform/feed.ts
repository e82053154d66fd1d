import type { Change } from '../contract/events.ts';

/** Tells whoever listens that something stored has changed. It carries no data, so a missed message loses nothing. */
export class Feed {
  private readonly listeners = new Set<(change: Change) => void>();

  /** Listeners hear of it once the caller's transaction is over. */
  publish(change: Change): void {
    queueMicrotask(() => {
      for (const listener of this.listeners) listener(change);
    });
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
