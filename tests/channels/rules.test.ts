import { expect, it } from 'vitest';
import { compose, type Notice } from '../../app/channels/chat/notice.ts';
import { mailServerOf } from '../../app/channels/hosts.ts';
import { codeIn, parseMail } from '../../app/channels/mail/parse.ts';

it.each([
  ['imaps://mail.example', { port: 993, secure: true }],
  ['imap://mail.example', { port: 143, startTls: true }],
  ['smtp://127.0.0.1.example:25', { port: 25, startTls: true }],
  ['smtp://localhost.example', { port: 587, startTls: true }],
  ['imap://[::1]:1143', { host: '::1', secure: false, startTls: false }],
])('requires TLS of %s unless it is this computer', (address, expected) => {
  expect(mailServerOf(address)).toMatchObject(expected);
});

it.each([
  ['<p style="color:#333333">Your code is <b>012345</b>.</p><a href="https://a.example/654321">Help</a>', '012345'],
  ['<p>验证码：987654，十分钟内有效</p>', '987654'],
  ['<p>Order 123456</p><div>777777</div>', '777777'],
  ['<p>Either 123456 or 654321</p>', undefined],
  ['<style>p{color:333333}</style><p>Call 8001234567</p>', undefined],
])('finds the one code in %s, and never guesses', async (html, code) => {
  expect(codeIn('Verify', await parseMail(Buffer.from(`Content-Type: text/html; charset=utf-8\r\n\r\n${html}`)))).toBe(
    code,
  );
});

it.each(['plain', 'html'])('keeps the euro sign and curly quotes of Windows-1252 in text/%s', async (type) => {
  const source = Buffer.from(`Content-Type: text/${type}; charset=windows-1252\r\n\r\n\x935 \x80\x94`, 'latin1');
  expect((await parseMail(source)).text).toBe('“5 €”');
});

it('reads only the start of HTML that has too many tags, and says so', async () => {
  const { text } = await parseMail(Buffer.from(`Content-Type: text/html\r\n\r\nStart${'<i></i>'.repeat(20_000)}End`));
  expect(text).toBe('Start\n\n[Cut short.]');
});

it('leaves a batch summary that does not fit for the next message', () => {
  const batch = (n: number): Notice => ({
    id: `${n}`,
    kind: 'batch',
    at: '',
    store: null,
    title: '夜间导出'.repeat(50),
    lines: Array.from({ length: 22 }, () => '店铺：失败'.repeat(50)),
    path: `/batches/${n}`,
  });
  const { text, told } = compose([batch(1), batch(2), batch(3)], {
    language: 'en',
    base: 'https://desk.example',
    bytes: 2048,
  });
  expect(told.map(({ id }) => id)).toEqual(['1']);
  expect(text).toMatch(/https:\/\/desk.example\/batches\/1$/);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2048);
});
