// The long form of tests/changes: `npx tsc && npx tsx tests/soak/changes.ts [page] [sheet] [kills] [reads] [long]`.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../app/cli/connection.ts';
import type { ChangeSet } from '../../app/contract/changes.ts';
import { ACCOUNTS, startPractice } from '../../app/practice/index.ts';
import { Dice } from '../../app/practice/seed/dice.ts';
import { Home } from '../../app/storage/home.ts';
import { startLongShop } from '../changes/long-shop.ts';
import { BY_SHEET, bidRow, EXPORT, Operator, python } from '../changes/operator.ts';
import { runCli, temporaryFolder } from '../support/server.ts';

const ROWS = 200;
const KILLS = 20;

const home = new Home(temporaryFolder());
const practice = await startPractice({ port: 0, queueMs: 200 });
const { writes } = practice.state;
const market = practice.state.market('harbor');
const signIn = practice.signInUrl(ACCOUNTS[0]);
const bids = (): number[] => market.keywords.map(({ bid }) => bid);

async function cli(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await runCli(home, args);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function until(holds: () => boolean, ms = 90_000): Promise<void> {
  for (const deadline = Date.now() + ms; !holds(); await sleep(5)) assert(Date.now() < deadline, 'the task stalled');
}

async function start(): Promise<Operator> {
  await cli('start', '--port', '0');
  return new Operator((await connect(home)).client, 'harbor');
}

function sentOf({ rows }: ChangeSet): string[] {
  return rows.map(({ id, after }) => `${id} ${Math.round(Number(after) * 100)}`).sort();
}

function written(): string[] {
  return writes
    .splice(0)
    .map(({ id, after }) => `${id} ${String(after)}`)
    .sort();
}

async function auditAndUndo(apply: string | null): Promise<string> {
  const before = bids();
  const id = await operator.output(`SITE = "${practice.url}"\n${EXPORT}
audit = audit_ads(export(), marketplace="US", min_clicks=1)
bids = [each for each in audit["proposals"] if each["action"] == "bid" and each["change"]][:${ROWS}]
rows = [{**each["change"], "page": f"/cm/sp/campaigns/{each['campaignId']}"} for each in bids]
print(propose_changes(rows, title="Bids from the audit", apply=${python(apply)})["id"])`);
  assert.equal((await operator.approvals()).length, 1);
  const started = Date.now();
  const done = await operator.carryOut(await operator.client.getChangeSet({ id }));
  const seconds = Math.round((Date.now() - started) / 1000);
  assert.deepEqual(done.counts, { verified: ROWS }, done.applier.detail ?? '');
  assert.deepEqual(written(), sentOf(done));
  const undone = await operator.carryOut(JSON.parse(await cli('changes', 'undo', id.slice(0, 8), '--json')));
  assert.deepEqual(undone.counts, { verified: ROWS }, undone.applier.detail ?? '');
  assert.deepEqual([written(), bids()], [sentOf(undone), before]);
  assert.deepEqual(await operator.approvals(), []);
  return `${ROWS} verified with one approval in ${seconds} s; undo restored all`;
}

/** Every third set goes by sheet. The others first try a value that was not approved. */
async function kills(): Promise<string> {
  const dice = new Dice(process.env.SEED ?? 'kills');
  const totals: Record<string, number> = {};
  for (let round = 0; round < KILLS; round++) {
    const keywords = market.keywords.slice(round * 10, round * 10 + 10);
    const wrong = `goto_url(SITE + "${bidRow(keywords[0]!).page}")
fill_input("Search keywords", "${keywords[0]!.id}", press="Enter")
try:
    fill_input("input", "7", row="${keywords[0]!.id}", press="Enter")
    outline()
except HelperError:
    pass\n`;
    const apply = `goto_url("${signIn}")\n${round % 3 === 2 ? BY_SHEET : `${wrong}apply_changes(CHANGE_SET)`}`;
    const set = await operator.propose(
      signIn,
      keywords.map((each) => bidRow(each)),
      apply,
    );
    const { pid } = JSON.parse(await cli('status', '--json'));
    const seen = practice.state.requests.at(-1);
    await operator.approve(set);
    await until(() => practice.state.requests.at(-1) !== seen);
    // A third of the kills come at any time, and the others just after some write has arrived.
    const awaited = round % 3 === 0 ? dice.between(1, 9) : round % 6 === 2 ? 1 : 0;
    await until(() => writes.length >= awaited);
    await sleep(dice.between(0, awaited ? 400 : 6000));
    process.kill(pid, 'SIGKILL');
    const atKill = writes.length;
    await sleep(500);
    operator = await start();
    await operator.ended((await operator.client.getChangeSet({ id: set.id })).task);
    const { rows, counts } = await operator.client.getChangeSet({ id: set.id });
    const [approved, made] = [sentOf(set), written()];
    console.error(`Kill ${round + 1}, after ${atKill} writes: ${JSON.stringify(counts)}`);
    assert.deepEqual(
      made,
      approved.filter((each) => made.includes(each)),
      'an unapproved or repeated write',
    );
    assert.deepEqual(rows.filter(({ status }) => status === 'verified').length, made.length, 'the record is wrong');
    for (const { status } of rows) totals[status] = (totals[status] ?? 0) + 1;
  }
  return `no unapproved or repeated write in ${KILLS} kills; rows ended ${JSON.stringify(totals)}`;
}

/** The server's own processor time in milliseconds. Linux only. */
function cpuOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

/** One set of ROWS rows, 5,000 unless set, on PAGE: `/cells` or `/formset`. It meets an outage, and then a kill. */
async function long(): Promise<string> {
  const count = Number(process.env.ROWS ?? 5000);
  const shop = await startLongShop(count);
  const rows = shop.rows(process.env.PAGE ?? '/formset');
  const id = await operator.output(`print(propose_changes(${python(rows)}, marketplace="USD")["id"])`);
  const task = await operator.approve(await operator.client.getChangeSet({ id }));
  const costs: string[] = [];
  for (let tenth = 1; tenth <= 10; tenth++) {
    const { pid } = JSON.parse(await cli('status', '--json'));
    const [cpu, from] = [cpuOf(pid), shop.writes.length];
    await until(() => shop.writes.length >= (count * tenth) / 10, 3_600_000);
    costs.push(((cpuOf(pid) - cpu) / Math.max(1, shop.writes.length - from)).toFixed(0));
    console.error(`${new Date().toISOString()} ${shop.writes.length} rows, ${costs.at(-1)} ms of the server's each`);
    if (tenth === 1) {
      shop.onRequest = ({ method }) => {
        if (method === 'POST') shop.state = 'down';
      };
      await until(() => shop.state === 'down', 600_000);
      await sleep(20_000);
      Object.assign(shop, { state: 'up', onRequest() {} });
    } else if (tenth === 2) {
      await sleep(3000);
      process.kill(pid, 'SIGKILL');
      await sleep(500);
      operator = await start();
    }
  }
  const { status, detail } = await operator.ended(task);
  shop.close();
  assert.deepEqual(
    [status, (await operator.client.getChangeSet({ id })).counts],
    ['done', { verified: count }],
    detail ?? '',
  );
  assert.deepEqual(
    shop.writes.toSorted(),
    rows.map((row) => row.id),
    'a row was lost or doubled',
  );
  assert.deepEqual(
    shop.cents,
    rows.map(({ after }) => Math.round(after * 100)),
  );
  return `${count} verified by one task, each written once; the server's ms a row, by tenths: ${costs.join(', ')}`;
}

async function reads(): Promise<string> {
  const script = `SITE = "${practice.url}"\n${EXPORT}
export()
set_checked("Include archived items")
for path in ["/orders-v3", "/myinventory/inventory", "/campaign-manager", "/performance/dashboard", "/messaging/inbox"]:
    goto_url(SITE + path); outline()
    if "inventory" in path: read_grid(); fill_input("Search inventory", "MUG", press="Enter")
    if "orders" in path: click("Next")
    if "campaign" in path:
        click("Remove all"); read_grid(); download("Export")
        fill_input("Search campaigns", "Whole", press="Enter"); click("Whole Catalog"); read_grid()
        goto_url(SITE + path); click("Clear search terms"); js("document.title"); time.sleep(3)
days_ago = lambda days: time.strftime("%m/%d/%Y", time.gmtime(time.time() - days * 86400))
for country in ["Germany", "United States"]:
    goto_url(SITE + "/account-switcher/default/merchantMarketplace")
    click("summary"); set_checked(country); click("Select account")
    goto_url(SITE + "/reportcentral")
    select_option("Report type", "All Orders"); select_option("Date range", "Exact dates")
    fill_input("Start date (MM/DD/YYYY)", days_ago(30)); fill_input("End date (MM/DD/YYYY)", days_ago(10))
    click("Request report"); report = wait_for_text("was requested").split()[1]
    wait_for_element(f"Download {report}", timeout=60); download(f"Download {report}")`;
  for (const autonomy of ['read-only', 'cautious'] as const) {
    const { id, status, detail } = await operator.run(script, { autonomy });
    const events = await operator.client.listEvents({ id, limit: 500 });
    assert.deepEqual(
      [status, events.filter(({ body }) => body.type === 'notice' || body.type === 'asked')],
      ['done', []],
      detail ?? undefined,
    );
  }
  return 'no card and no refusal';
}

const TRIALS: Record<string, () => Promise<string>> = {
  reads,
  page: () => auditAndUndo(null),
  sheet: () => auditAndUndo(BY_SHEET),
  kills,
  long,
};

for (const key of ['skills.sync', 'upgrade.check']) await cli('config', 'set', key, 'false');
let operator = await start();
try {
  await operator.client.addStore({ name: 'harbor' });
  await operator.output(`goto_url("${signIn}")`);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TRIALS).slice(0, -1)) {
    console.log(`${name}: ${await TRIALS[name]!()}`);
  }
} finally {
  await runCli(home, ['stop']);
  await practice.close();
  rmSync(home.root, { recursive: true, force: true });
}
