/** A running browser, as one CDP connection. This is all that the mux knows of a back end. */
export interface Browser {
  /** Whether a person can see and use its windows. */
  readonly headed: boolean;
  /** A folder that both the browser and the server can write. */
  readonly scratch: string;
  /** Resolves, with the reason in words, once the browser has gone. */
  readonly closed: Promise<string>;
  send(message: string): void;
  /** Messages come in the batches in which they were read. */
  onMessages(listener: (messages: Buffer[]) => void): void;
  /** Lets it save its sign-ins first. */
  close(): Promise<void>;
}
