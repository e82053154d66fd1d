import type { CodeRule } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { CdpError } from '../../mux/wire/protocol.ts';
import type { UsableSecret } from '../../mux/types.ts';
import { codeRulesOf } from './mailboxes.ts';
import { codeIn, parseMail } from './parse.ts';
import type { MailParts } from './parts.ts';

interface Expected {
  /** The last mail before the code was asked for. Each request cancels the codes before it. */
  after: number;
  found?: { code: string; until: number };
}

const VALID_MS = 10 * 60_000;

/** Emailed sign-in codes. One is held in memory, from its arrival until the mux has typed it. */
export class Codes {
  private readonly expected = new Map<string, Expected>();

  constructor(private readonly parts: MailParts) {}

  secretsOf(storeId: string): UsableSecret[] {
    return codeRulesOf(this.parts.mailboxes.ofStore(storeId)).map(({ name, sites }) => ({
      name,
      sites,
      value: '',
      current: () => this.take(storeId, name),
    }));
  }

  /** Called before the site is asked to send a code. */
  async expect(storeId: string, name: string): Promise<void> {
    await this.parts.watch.checkStore(storeId);
    this.ruleOf(storeId, name);
    this.expected.set(`${storeId} ${name}`, { after: this.parts.listing.lastId() });
  }

  async hasArrived(storeId: string, name: string): Promise<boolean> {
    const { watch, listing, clock } = this.parts;
    const expected = this.expected.get(`${storeId} ${name}`);
    if (!expected) throw new AppError('conflict', `No ${name} is expected. Ask for one inside expect_code().`);
    await watch.checkStore(storeId);
    const mail = listing.newestCode(storeId, this.ruleOf(storeId, name).from, expected.after);
    if (!mail) return false;
    const code = codeIn(mail.subject, await parseMail(await watch.source(mail)));
    if (!code)
      throw new AppError('invalid', `The mail from ${mail.from} has no single six-digit code. A person must sign in.`);
    expected.found = { code, until: clock.now() + VALID_MS };
    return true;
  }

  private take(storeId: string, name: string): string {
    const { found } = this.expected.get(`${storeId} ${name}`) ?? {};
    if (!found || found.until < this.parts.clock.now()) {
      throw new CdpError(`There is no fresh ${name}. Have the site send one inside \`with expect_code("${name}"):\`.`);
    }
    this.expected.delete(`${storeId} ${name}`);
    return found.code;
  }

  private ruleOf(storeId: string, wanted: string): CodeRule {
    const rules = codeRulesOf(this.parts.mailboxes.ofStore(storeId));
    const rule = rules.find(({ name }) => name === wanted);
    if (rule) return rule;
    const names = rules.map(({ name }) => name).join(', ');
    throw new AppError('not_found', `This store has no emailed code named "${wanted}". It has: ${names}.`);
  }
}
