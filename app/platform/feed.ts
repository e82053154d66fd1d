import type { Change } from '../contract/events.ts';
import { log } from './log.ts';

/** Tells whoever listens that something stored has changed. It carries no data, so a missed message loses nothing. */
export class Feed {
  private readonly listeners = new Set<(change: Change) => void>();

  /** Listeners hear of it once the caller's transaction is over. One that throws stops no other. */
  publish(change: Change): void {
    queueMicrotask(() => {
      for (const listener of this.listeners) {
        try {
          listener(change);
        } catch (error) {
          log.error(error, 'A listener to the feed failed');
        }
      }
    });
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
