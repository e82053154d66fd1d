import { afterAll, beforeAll, expect } from 'vitest';
import { type InputOf, pathOf, type Transport } from '../../app/contract/client.ts';
import type { EventBody, TaskStatus } from '../../app/contract/events.ts';
import type { InboxItem } from '../../app/contract/inbox.ts';
import type { Settings } from '../../app/contract/settings.ts';
import type { Store } from '../../app/contract/stores.ts';
import type { Task } from '../../app/contract/tasks.ts';
import { type Script, ScriptedModel, type Turn } from '../support/model.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

/** With the scripted model's usage, each call costs one cent. */
const PRICE = { input: 5, output: 50, cacheRead: 0, cacheWrite: 0 };

/** Holds a scripted turn until the test lets it go. */
export function gate(turn: Exclude<Turn, (...args: never[]) => unknown>): {
  turn: Turn;
  reached: Promise<void>;
  open(): void;
} {
  let [reach, open] = [(): void => {}, (): void => {}];
  const reached = new Promise<void>((resolve) => (reach = resolve));
  const opened = new Promise<void>((resolve) => (open = resolve));
  const held = async (): Promise<typeof turn> => {
    reach();
    await opened;
    return turn;
  };
  return { turn: held, reached, open };
}

/** One server, model and store for a test file. */
export class Rig {
  server!: TestServer;
  model!: ScriptedModel;
  store!: Store;
  private goals = 0;

  constructor(settings: Partial<Settings> = {}) {
    beforeAll(async () => {
      [this.server, this.model] = await Promise.all([startTestServer({ settings }), ScriptedModel.start()]);
      await this.client.addProvider({ ...this.model.provider, prices: { 'scripted-1': PRICE } });
      this.store = await this.server.practiceStore(this.server.practice.accounts[0]!);
    });
    afterAll(async () => {
      await this.server.close();
      this.model.close();
    });
  }

  get client(): TestServer['client'] {
    return this.server.client;
  }

  script(...turns: Turn[]): Script {
    return this.model.script(`Job ${++this.goals}.`, ...turns);
  }

  async agent(turns: Turn[], input: Partial<InputOf<'launchTask'>> = {}): Promise<Script & { id: string }> {
    const script = this.script(...turns);
    const { id } = await this.client.launchTask({ store: this.store.id, goal: script.goal, ...input });
    return { ...script, id };
  }

  python(script: string, input: Partial<InputOf<'launchTask'>> = {}): Promise<Task> {
    return this.client.launchTask({ store: this.store.id, goal: 'A script', script, ...input });
  }

  async ended(id: string): Promise<Task> {
    await this.server.app.tasks.ended(id);
    return this.client.getTask({ id });
  }

  async reaches(id: string, status: TaskStatus, reason: Task['reason'] = null): Promise<void> {
    await expect.poll(() => this.client.getTask({ id })).toMatchObject({ status, reason });
  }

  /** The item that the task waits for, once it does. */
  async asked(id: string, kind: Exclude<InboxItem['kind'], 'failure'>): Promise<InboxItem> {
    await this.reaches(id, 'waiting', kind);
    return (await this.client.listInbox({ task: id }))[0]!;
  }

  async events<T extends EventBody['type']>(id: string, type: T): Promise<Extract<EventBody, { type: T }>[]> {
    const events = await this.client.listEvents({ id, limit: 500 });
    return events.map(({ body }) => body).filter((body): body is Extract<EventBody, { type: T }> => body.type === type);
  }

  async hasFile(id: string, path: string): Promise<void> {
    await expect.poll(async () => (await this.client.listFiles({ id })).map((file) => file.path)).toContain(path);
  }

  async upload(name: string, body: string, transport: Transport = this.server.transport): Promise<string> {
    const response = await transport(pathOf('upload', { name }), { method: 'POST', body });
    return ((await response.json()) as { id: string }).id;
  }
}
