import { spawn } from 'node:child_process';
import { afterAll, beforeAll, expect } from 'vitest';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { ACCOUNTS, type Account } from '../../app/practice/index.ts';
import { finished } from '../support/rig.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { type Site, startSite } from '../support/site.ts';

/** One store's wrapper, called as a person would: each call is a new process, on the tab of the one before. */
export function useSession(account: Account = ACCOUNTS[0]) {
  let wrapper: string;
  let pageCount = 0;

  const session = {
    server: undefined as unknown as TestServer,
    site: undefined as unknown as Site,
    run: (code: string) => finished(spawn(wrapper, { env: allowedEnvironment() }), code.replace(/^ {4}/gm, '')),
    /** What the code prints. It must succeed. */
    async output(code: string): Promise<string> {
      const { status, stdout, stderr } = await session.run(code);
      expect(status, stderr).toBe(0);
      return stdout.trim();
    },
    async json(expression: string, before = ''): Promise<any> {
      return JSON.parse(await session.output(`${before}\nprint(json.dumps(${expression}))`));
    },
    /** The error that the code ends with. It must fail. */
    async error(code: string): Promise<string> {
      const { status, stdout, stderr } = await session.run(code);
      expect(status, stdout).toBe(1);
      return stderr.trim().split('\n').at(-1)!;
    },
    /** Python that opens a page with this body. */
    open(body: string): string {
      const path = `/page-${++pageCount}`;
      session.site.pages[path] = `<!doctype html><title>Test</title>${body}`;
      return `goto_url("${session.site.url(path)}")\n`;
    },
    /** Python that opens a page of the practice marketplace, signed in. */
    visit: (path: string) => `goto_url("${session.server.practice.signInUrl(account, path)}")\n`,
  };

  beforeAll(async () => {
    session.server = await startTestServer();
    session.site = await startSite();
    const { id } = await session.server.practiceStore(account);
    ({ wrapper } = await session.server.client.editStore({ store: id, autonomy: 'trusted' }));
  });
  afterAll(async () => {
    session.site.close();
    await session.server.close();
  });
  return session;
}
