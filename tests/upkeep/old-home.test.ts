import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extract } from 'tar';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { createClient } from '../../app/contract/client.ts';
import { type Practice, startPractice } from '../../app/practice/index.ts';
import { Home } from '../../app/storage/home.ts';
import { restore } from '../../app/upkeep/backup.ts';
import { Operator } from '../changes/operator.ts';
import { Calendar } from '../support/calendar.ts';
import { finish, ScriptedModel } from '../support/model.ts';
import { startTestServer, type TestServer, temporaryFolder } from '../support/server.ts';
import { answersOf, GOAL, PASSWORD, PRACTICE_PORT } from './home-0.2.0/answers.ts';

// The home and what its API answered were made by release 0.2.0 itself: see home-0.2.0/make.ts.
const fixture = (name: string) => fileURLToPath(new URL(`home-0.2.0/${name}`, import.meta.url));
// `canDefer` was the old gate's note to itself on a card, and is no longer part of the API.
const {
  token,
  session,
  answers: old,
} = JSON.parse(readFileSync(fixture('seen.json'), 'utf8'), (name, value) => {
  // A long summary is now cut before the word that it was cut in.
  if (name === 'summary' && value.endsWith('…')) return value.replace(/ \S*…$/, '…');
  return name === 'canDefer' ? undefined : value;
});
const folder = temporaryFolder();
const home = new Home(join(folder, 'moved'));
const [store] = old.stores;
// As time passes, the home's sign-ins expire, its pictures and steps are cleared away, and its schedules fall due.
const calendar = new Calendar(store.createdAt);
calendar.pass(3600);
let server: TestServer;
let practice: Practice;
let operator: Operator;

const oldSet = (title: string) => old.sets.find((set: any) => set.title === title);

beforeAll(async () => {
  mkdirSync(home.root);
  await extract({ file: fixture('home.tar.gz'), cwd: home.root });
  [server, practice] = await Promise.all([startTestServer({ home }), startPractice({ port: PRACTICE_PORT })]);
  operator = new Operator(server.client, store.id);
});
afterAll(async () => {
  await server.close();
  await practice.close();
  calendar.restore();
  rmSync(folder, { recursive: true, force: true });
});

it('answers all that 0.2.0 answered', async () => {
  expect(old.cards.map(({ status }: any) => status).sort()).toEqual(['approved', 'denied', 'open', 'used']);
  expect(oldSet('Half applied').counts).toEqual({ verified: 1, approved: 1 });
  expect(await answersOf(server.client, home.root)).toMatchObject(old);
  expect(server.app.database.pragma('foreign_key_check')).toEqual([]);
});

it('keeps secrets, passwords, tokens, console sign-ins and the origin of a download', async () => {
  const { secrets, auth, artifacts } = server.app;
  expect(secrets.open(store.id).map(({ value }) => value)).toEqual(['JBSWY3DPEHPK3PXP', practice.accounts[0].password]);
  expect(await createClient(server.transportFor(token)).listStores({})).toMatchObject([{ id: store.id }]);
  expect(auth.identify({ kind: 'session', value: session })?.name).toBe('Ann');
  expect((await auth.signIn('Ann', PASSWORD)).user.name).toBe('Ann');
  expect(artifacts.ofStore(store.id)).toMatchObject([
    { path: expect.stringMatching(/^downloads.bulk/), address: expect.stringContaining(practice.url), genuine: 1 },
  ]);
  expect(server.app.database.prepare('SELECT path FROM task_attachments').pluck().all()).toEqual([
    'attachments/notes.txt',
  ]);
});

// Chrome on macOS encrypts cookies with another key.
it.runIf(process.platform === 'linux')('is still signed in to its site', async () => {
  await operator.output(`goto_url("${practice.url}/orders")`);
  expect(practice.state.requests.find(({ path }) => path === '/orders')?.account).toBe(practice.accounts[0].id);
});

it('applies the set that waited, and undoes the half-applied one', async () => {
  const [waiting, half] = [oldSet('Waiting'), oldSet('Half applied')];
  const keywordOf = ({ id }: any) => practice.state.market('harbor', 'US').keywords.find((each) => each.id === id)!;
  const cents = (amount: string) => Math.round(Number(amount) * 100);
  keywordOf(half.rows[0]).bid = cents(half.rows[0].after);
  keywordOf(waiting.rows[0]).bid = cents(waiting.rows[0].before);
  await operator.output(`goto_url("${practice.signInUrl(practice.accounts[0])}")`);

  expect((await operator.carryOut(waiting)).counts).toEqual({ verified: 1 });
  expect(keywordOf(waiting.rows[0]).bid).toBe(cents(waiting.rows[0].after));
  expect((await operator.carryOut(await server.client.undoChangeSet({ id: half.id }))).counts).toEqual({ verified: 1 });
  expect(keywordOf(half.rows[0]).bid).toBe(cents(half.rows[0].before));
});

it('takes a decision on the card and an answer to the agent that waited, and runs its schedules with their state', async () => {
  const { client } = server;
  const card = old.cards.find(({ status }: any) => status === 'open');
  await client.approve({ id: old.inbox.find(({ subject }: any) => subject === `card:${card.id}`).id });
  expect(await client.getCard({ id: card.id })).toMatchObject({ status: 'approved', decidedBy: 'admin' });

  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.script(GOAL, ({ heard }) => finish(heard.includes('The operator answered: June') ? 'June' : 'No answer'));
  await client.editProvider({ provider: old.providers[0].id, baseUrl: model.provider.baseUrl, key: model.key });
  const question = old.inbox.find(({ kind }: any) => kind === 'question');
  await client.answer({ id: question.id, text: 'June' });
  expect(await operator.ended(question.task)).toMatchObject({ status: 'done', result: 'June' });

  for (const [schedule, result] of Object.entries({ Counter: '1', Greeting: 'hello' })) {
    const { id } = await client.runSchedule({ schedule });
    await expect.poll(async () => (await client.getBatch({ id })).runs[0]).toMatchObject({ status: 'done', result });
  }
});

it('restores the backup that 0.2.0 made', async () => {
  const other = new Home(join(folder, 'restored'));
  const steps = { askPassphrase: async () => '', stopServer: async () => {} };
  const { withdrawn } = await restore(other, home.path('backups', 'whole.backup'), steps);
  expect(withdrawn).toEqual({ cards: 1, rows: 1, plans: 0 });
  const copy = await startTestServer({ home: other });
  onTestFinished(() => copy.close());
  const { stores: _paused, cards: _withdrawn, sets: _unknown, ledger, ...same } = old;
  const now = await answersOf(copy.client, other.root);
  expect(now).toMatchObject(same);
  expect(now.ledger.slice(1)).toMatchObject(ledger);
  expect(now.sets.map(({ id }: any) => id)).toEqual(old.sets.map(({ id }: any) => id));
  expect(copy.app.secrets.open(store.id)).toHaveLength(2);
});
