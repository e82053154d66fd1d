import { basename } from 'node:path';
import { describeProcess, type ProcessRecord } from '../platform/processes.ts';

/** Programs that run one command for somebody else. */
const LAUNCHERS = new Set(['timeout', 'time', 'xargs', 'sudo', 'nohup']);

export interface Caller {
  /** The same for each of this caller's calls. */
  key: string;
  /** For a shell that was started to run one command line: itself, and the program that started it. */
  errand?: { process: ProcessRecord; sender: string };
}

function keyOf({ pid, startedAt }: ProcessRecord): string {
  return `${pid}@${startedAt}`;
}

/** Who called the wrapper: its parent, looking past subshells and launchers. */
export async function identifyCaller(parentPid: number): Promise<Caller> {
  let process = await describeProcess(parentPid);
  if (!process) return { key: String(parentPid) };
  for (;;) {
    const parent = await describeProcess(process.parentPid);
    const [program = '', ...args] = process.words;
    const isShell = /^-?(ba|da|z|k)?sh$/.test(basename(program));
    const isSubshell = isShell && parent?.words.join() === process.words.join();
    if (parent && (isSubshell || LAUNCHERS.has(basename(program)))) {
      process = parent;
      continue;
    }
    const isErrand = parent && isShell && args.slice(0, 2).some((arg) => /^-\w*c\w*$/.test(arg));
    return { key: keyOf(process), errand: isErrand ? { process, sender: keyOf(parent) } : undefined };
  }
}
