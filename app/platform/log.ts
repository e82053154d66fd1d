import { type Logger, pino } from 'pino';

/** JSON lines on stderr. Never log a token, a key or a page's content. */
export const log: Logger = pino({ base: undefined, level: process.env.SHOPMUX_LOG ?? 'warn' }, process.stderr);
