import { type ChildProcess, fork } from 'node:child_process';
import { extname } from 'node:path';
import pLimit from 'p-limit';
import { AppError } from '../contract/errors.ts';
import { unpackJson } from '../contract/stored-text.ts';
import { afterAwake } from '../platform/clock.ts';
import { allowedEnvironment } from '../platform/environment.ts';
import { productRoot } from '../platform/paths.ts';
import { say } from './messages.ts';
import type { ReadingJobs, Reply } from './reader-child.ts';

type OnProgress = (text: string) => void;

const HEAP_MB = 4096;
const TIMEOUT_MINUTES = 5;
/** Longer than the gap between a batch's downloads, as starting again costs more than reading a report. */
const IDLE_MS = 30_000;
const extension = extname(import.meta.url);

/**
 * Reads files one at a time in a process of its own, which stays for a while, since reports come in runs.
 * A process rather than a thread: running out of memory in a thread can take the server with it.
 */
export class FileReader<Jobs extends ReadingJobs> {
  private readonly limit = pLimit(1);
  private child: ChildProcess | undefined;
  private idle: NodeJS.Timeout | undefined;
  private isClosed = false;

  /** `script` serves the jobs. It is named without its extension. */
  constructor(private readonly script: URL) {}

  read<J extends keyof Jobs>(
    job: J,
    input: Parameters<Jobs[J]>[0],
    onProgress?: OnProgress,
  ): Promise<Awaited<ReturnType<Jobs[J]>>> {
    return this.limit(async () => {
      const { json, parts, error } = await this.ask({ job, input }, onProgress);
      if (error) throw new AppError(error, unpackJson(json));
      return (parts ? { ...unpackJson<object>(json), parts } : unpackJson(json)) as never;
    });
  }

  close(): void {
    this.isClosed = true;
    this.stop();
  }

  private readonly stop = (): void => {
    clearTimeout(this.idle);
    process.off('exit', this.stop);
    this.child?.kill('SIGKILL');
    this.child = undefined;
  };

  private async ask(message: object, onProgress?: OnProgress): Promise<Reply> {
    const stopping = new AppError('unavailable', say.stopping());
    if (this.isClosed) throw stopping;
    clearTimeout(this.idle);
    if (!this.child?.connected) {
      process.off('exit', this.stop).once('exit', this.stop);
      this.child = fork(new URL(this.script.href + extension), {
        cwd: productRoot,
        env: allowedEnvironment('XDG_CACHE_HOME'),
        execArgv: [`--max-old-space-size=${HEAP_MB}`, ...(extension === '.ts' ? ['--import', 'tsx'] : [])],
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        serialization: 'advanced',
      });
    }
    const { child } = this;
    const cancel = afterAwake(TIMEOUT_MINUTES * 60_000, this.stop);
    try {
      return await new Promise<Reply>((resolve, reject) => {
        const tooLarge = new AppError('too_large', say.tooDemanding({ minutes: TIMEOUT_MINUTES, megabytes: HEAP_MB }));
        for (const event of ['exit', 'error', 'message']) child.removeAllListeners(event);
        child.on('error', reject);
        child.on('message', (sent: Reply | { progress: string }) =>
          'json' in sent ? resolve(sent) : onProgress?.(sent.progress),
        );
        // A signal other than these was sent from outside, as when the server's whole group is stopped.
        child.once('exit', (_, signal) =>
          reject(this.isClosed || signal === 'SIGINT' || signal === 'SIGTERM' ? stopping : tooLarge),
        );
        child.send(message);
      });
    } finally {
      cancel();
      this.idle = setTimeout(this.stop, IDLE_MS).unref();
    }
  }
}
