import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where everything that a user owns is kept. */
export class Home {
  readonly root: string;

  constructor(root: string = process.env.SHOPMUX_HOME || join(homedir(), '.shopmux')) {
    this.root = resolve(root);
  }

  create(): this {
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    chmodSync(this.root, 0o700);
    return this;
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  /** State of the running server. It is never backed up. */
  run(...parts: string[]): string {
    return this.path('run', ...parts);
  }

  store(storeId: string, ...parts: string[]): string {
    return this.path('stores', storeId, ...parts);
  }

  profile(storeId: string): string {
    return this.store(storeId, 'profile');
  }

  /** The task's own folder. Only its workspace is visible to the task. */
  task(taskId: string, ...parts: string[]): string {
    return this.path('tasks', taskId, ...parts);
  }

  workspace(taskId: string): string {
    return this.task(taskId, 'workspace');
  }

  wrapper(slug: string): string {
    return this.path('bin', slug, 'browser-use');
  }
}
