import { writeSync } from 'node:fs';
import { type Logger, pino } from 'pino';

function write(line: string): void {
  try {
    writeSync(2, line);
  } catch {
    // On a full disk the line is lost. Through process.stderr, the server would be too.
  }
}

/** JSON lines on stderr. Never log a token, a key or a page's content. */
export const log: Logger = pino({ base: undefined, level: process.env.SHOPMUX_LOG ?? 'warn' }, { write });
