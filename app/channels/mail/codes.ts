import type { CodeRule } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { CdpError } from '../../mux/wire/protocol.ts';
import type { UsableSecret } from '../../mux/types.ts';
import { say } from '../messages.ts';
import { codeRulesOf } from './mailboxes.ts';
import { codeIn, parseMail } from './parse.ts';
import type { MailDeps } from './reading.ts';

interface ExpectedCode {
  /** The last mail before the code was asked for. Each request cancels the codes before it. */
  after: number;
  found?: { code: string; until: number };
}

const VALID_MS = 10 * 60_000;

/** Emailed sign-in codes. One is held in memory, from its arrival until the mux has typed it. */
export class EmailedCodes {
  private readonly expected = new Map<string, ExpectedCode>();

  constructor(private readonly deps: Pick<MailDeps, 'mailboxes' | 'sync' | 'index' | 'clock'>) {}

  secretsOf(storeId: string): UsableSecret[] {
    return codeRulesOf(this.deps.mailboxes.ofStore(storeId)).map(({ name, sites }) => ({
      name,
      sites,
      value: '',
      current: () => this.take(storeId, name),
    }));
  }

  /** Called before the site is asked to send a code. */
  async expect(storeId: string, name: string): Promise<void> {
    await this.deps.sync.checkStore(storeId);
    this.ruleOf(storeId, name);
    this.expected.set(`${storeId} ${name}`, { after: this.deps.index.lastId() });
  }

  async hasArrived(storeId: string, name: string): Promise<boolean> {
    const { sync, index, clock } = this.deps;
    const expected = this.expected.get(`${storeId} ${name}`);
    if (!expected) throw new AppError('conflict', say.noCodeExpected({ name }));
    await sync.checkStore(storeId);
    const mail = index.newestCode(storeId, this.ruleOf(storeId, name).from, expected.after);
    if (!mail) return false;
    const code = codeIn(mail.subject, await parseMail(await sync.source(mail)));
    if (!code) throw new AppError('invalid', say.noCodeInMail({ from: mail.from }));
    expected.found = { code, until: clock.now() + VALID_MS };
    return true;
  }

  private take(storeId: string, name: string): string {
    const { found } = this.expected.get(`${storeId} ${name}`) ?? {};
    if (!found || found.until < this.deps.clock.now()) {
      throw new CdpError(`There is no fresh ${name}. Have the site send one inside \`with expect_code("${name}"):\`.`);
    }
    this.expected.delete(`${storeId} ${name}`);
    return found.code;
  }

  private ruleOf(storeId: string, wanted: string): CodeRule {
    const rules = codeRulesOf(this.deps.mailboxes.ofStore(storeId));
    const rule = rules.find(({ name }) => name === wanted);
    if (rule) return rule;
    const names = rules.map(({ name }) => name).join(', ');
    throw new AppError('not_found', say.noSuchCode({ wanted, names }));
  }
}
