import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { field, link, reaches, useConsole } from './harness.ts';

const harness = useConsole();

const files = {
  'report.md': '# Audit\n\n![Spend by day](%E5%9B%BE%20a+b.svg) ![elsewhere](//127.0.0.1:1/pixel.png)',
  '图 a+b.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="77" height="20"><script>alert(1)</script></svg>',
  'page.html': '<h1>Saved page</h1><script>document.title = "ran"</script>',
  'stock.csv': 'sku;price\nA;1,234\nB;2,500\n',
  'blob.bin': '\0\0',
};

it('previews a task’s reports, pictures and sheets, and runs none of them', async () => {
  const { client, practice } = harness.server;
  const store = await client.addStore({ name: 'Files' });
  const script = `goto_url("${practice.url}/ap/signin")
capture_screenshot("shot.png")
for name, text in ${JSON.stringify(files)}.items():
    open(name, "w", encoding="utf-8").write(text)`;
  const { id } = await client.launchTask({ store: store.id, goal: 'Write files', script });
  const page = await harness.signedIn(`/tasks/${id}/files`);
  await reaches(page, 'Done');
  const open = (name: string): Promise<void> => page.getByRole('navigation', { name: 'Files' }).getByText(name).click();
  const width = (): Promise<number> => page.locator('img.picture').evaluate((image: any) => image.naturalWidth);

  await open('report.md');
  await expect.poll(width).toBe(77);
  await open('shot.png');
  await expect.poll(width).toBeGreaterThan(77);
  await open('blob.bin');
  await page.getByText('No preview for this file').waitFor();

  await open('stock.csv');
  await field(page, 'Number format').selectOption('1.234,56');
  await page.getByRole('cell', { name: '2.500' }).waitFor();

  await open('page.html');
  await page.getByText(files['page.html']).waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Download').click()]);
  expect(await text(await download.createReadStream())).toBe(files['page.html']);
  expect(await page.title()).toBe('Write files · shopmux');
});
