import { describe, expect, it } from 'vitest';
import { textOf } from '../../app/contract/errors.ts';
import { shown } from '../../app/contract/text.ts';
import { readTable } from '../../app/marketplaces/files.ts';
import { writeWorkbook } from '../../app/tables/write.ts';
import { Desk, needSamples, sample } from '../support/seller-files.ts';

describe('a bulk sheet', () => {
  const BID = {
    Entity: 'keyword',
    Operation: 'update',
    'Campaign ID': '347066231335202',
    'Ad Group ID': '552161377274992',
    'Keyword ID': '538595183451071',
    State: 'enabled',
    Bid: 1.3,
  };
  const write = (rows: object[], input: object = {}, desk = new Desk()) =>
    desk.run('writeBulkSheet', { marketplace: 'US', rows, ...input });

  it('has the columns of Amazon’s template, and only the given rows', async (context) => {
    needSamples(context);
    const desk = new Desk();
    const { columns, rows } = await readTable(desk.read((await write([BID], {}, desk)).file));
    expect(columns).toEqual((await readTable(sample('bulk-blank-template.xlsx'))).columns);
    expect(rows).toMatchObject([{ ...BID, Product: 'Sponsored Products', Entity: 'Keyword', Operation: 'Update' }]);
  });

  it.for<[object, string]>([
    [{ Bid: 0.01 }, "outside amazon-us's 0.02 to 1000"],
    [{ Bid: '1,30' }, 'not a plain number'],
    [{ Bid: 1.305 }, 'more than 2 decimals'],
    [{ State: null }, 'needs State'],
    [{ 'Campaign ID': null, 'Ad Group ID': null }, 'needs Campaign ID, Ad Group ID'],
    [{ Entity: 'Campaign', 'Daily Budget': 1_000_001 }, "amazon-us's 1 to 1000000"],
    [{ Entity: 'Ad Group', Operation: 'Create' }, 'made-up Ad Group ID'],
    ...['40" screen', 'a/b', 'red, blue', '100% wool', 'what?', '+red shoes', 'size 3.'].map(
      (text): [object, string] => [
        { Operation: 'Create', 'Match Type': 'exact', 'Keyword Text': text },
        'Keyword Text may',
      ],
    ),
    [{ 'Match Type': '精准' }, 'not one of exact, phrase, broad'],
    [{ 'Keyword ID': '5.38595E+14' }, 'lost digits'],
    [{ Bids: 2 }, '"Bids" is not a column'],
    [{ Entity: 'Product Ad', Operation: 'Create', 'Ad Group ID': '1', SKU: 'B0DTDZFMY7' }, 'is an ASIN'],
    [{ Entity: 'Ad Group', Operation: 'Create', 'Campaign ID': 'New' }, 'nor created in this sheet'],
  ])('is refused for %j', async ([change, reason]) => {
    await expect(write([{ ...BID, ...change }])).rejects.toThrow(reason);
  });

  it('tells a seller each row’s problem, in Chinese too', async () => {
    const refusal = textOf(
      await write([
        { ...BID, Bid: 0.01 },
        { ...BID, Bid: '1,30' },
      ]).catch((error) => error),
    );
    expect(shown(refusal, 'zh-CN').split('\n')).toEqual([
      '上传文件没有生成。',
      '第 1 行：Bid 0.01 超出了 amazon-us 允许的范围（0.02 至 1000）。',
      '第 2 行：Bid 填的是 "1,30"，不是纯数字。',
    ]);
  });

  it('is refused for a tenfold bid, another keyword than was meant, or the same keyword twice', async (context) => {
    needSamples(context);
    const current = 'bulk-export-us-2026-01-25.xlsx';
    const rows = [
      { ...BID, Bid: 11.3 },
      { ...BID, 'Keyword ID': '357398284120345', 'Match Type': 'exact' },
      { ...BID, 'Keyword ID': '9' },
      BID,
    ];
    await expect(write(rows, { current })).rejects.toThrow(
      /Row 1: Bid would go from 1.7 to 11.3.*\nRow 2: Match Type.*"Phrase".*\nRow 3: the export has no Keyword.*\nRow 4: .* same thing as Row 1/,
    );
    expect((await write(rows.slice(0, 1), { current, allowLargeChanges: true })).rowCount).toBe(1);
  });

  it('takes the keywords that Amazon’s rules allow', async () => {
    const texts = ['leather "rocker" jacket', "men's t-shirt 2.5 l", 'größe m & l', 'マグカップ 大きめ'];
    const rows = texts.map((text) => ({ ...BID, Operation: 'Create', 'Match Type': 'exact', 'Keyword Text': text }));
    expect((await write(rows)).rowCount).toBe(4);
  });

  describe('that updates a campaign', () => {
    const UPDATE = { Entity: 'Campaign', Operation: 'Update', 'Campaign ID': '11', State: 'paused' };
    const desk = new Desk({
      'en.csv': 'Entity,Campaign ID,Portfolio ID,End Date,State\nCampaign,11,84453417629173,20271231,enabled',
      'zh.csv': '实体层级,广告活动编号,广告组合编号,结束日期,状态\n广告活动,11,84453417629173,20271231,已启用',
      'cut.csv': 'Entity,Campaign ID,State\nCampaign,11,enabled',
    });

    it.for(['en.csv', 'zh.csv'])('repeats the portfolio and end date of %s', async (current) => {
      const { file } = await write([UPDATE], { current }, desk);
      expect((await readTable(desk.read(file))).rows).toMatchObject([
        { 'Portfolio ID': '84453417629173', 'End Date': '2027-12-31' },
      ]);
    });

    it('is refused where it would, or might, remove them', async () => {
      for (const current of [undefined, 'cut.csv'])
        await expect(write([UPDATE], { current }, desk)).rejects.toThrow('leaves out Portfolio ID removes it');
      const { file } = await write([{ ...UPDATE, 'Portfolio ID': null, 'End Date': null }], {}, desk);
      const { problems } = await desk.run('checkUpload', { file, marketplace: 'US', current: 'en.csv' });
      expect(problems.join()).toMatch(/Portfolio ID is 84453417629173.*End Date is 20271231/);
    });
  });

  it('that was home-made is refused with its reasons', async (context) => {
    needSamples(context);
    const { valid, problems } = await new Desk().run('checkUpload', {
      file: 'bulk-homemade-malformed.xlsx',
      marketplace: 'US',
    });
    expect(valid).toBe(false);
    for (const reason of [
      '"1. Fix Current Bleeder" is not one that Amazon reads',
      'is a note among the data',
      'placeholder "[YOUR_CAMPAIGN_ID]"',
      'placeholder "[YOUR_ASIN]"',
      '"ASIN" is not a column',
      'Product Ad needs SKU',
    ]) {
      expect(problems.join('\n')).toContain(reason);
    }
    expect(await new Desk().run('checkUpload', { file: 'bulk-seller-edited.xlsx', marketplace: 'US' })).toMatchObject({
      problems: [],
      rowCount: 30,
    });
  });
});

describe('a price-and-quantity file', () => {
  const desk = new Desk({
    'listings.txt': 'seller-sku\tprice\tfulfillment-channel\n007\t19.99\tDEFAULT\nFBA-1\t5\tAMAZON_NA',
  });
  const write = (rows: object[], input: object = {}) =>
    desk.run('writePriceQuantity', { marketplace: 'US', rows, current: 'listings.txt', ...input });

  it('leaves blank what is unchanged, and keeps a quantity of 0', async () => {
    const { file } = await write([
      { sku: '007', quantity: 0 },
      { sku: 'FBA-1', price: 5.5 },
    ]);
    expect(desk.read(file).toString().split('\r\n').slice(1)).toEqual([
      '007\t\t\t\t0\t\t',
      'FBA-1\t5.50\t\t\t\t\t',
      '',
    ]);
    expect((await desk.run('checkUpload', { file, marketplace: 'US' })).problems).toEqual([]);
  });

  it.for<[object, string]>([
    [{ sku: '7', price: 20 }, 'has no SKU "7"'],
    [{ sku: '007', price: 1.99 }, 'from 19.99 to 1.99'],
    [{ sku: 'FBA-1', quantity: 3 }, 'FBA offer'],
    [{ sku: '007', price: 20, 'minimum-seller-allowed-price': 25 }, 'minimum and maximum'],
    [{ sku: '=cmd|x', price: 20 }, 'run as a formula'],
    [{ sku: 'a\tb', price: 20 }, 'holds a tab'],
  ])('is refused for %j', async ([row, reason]) => {
    await expect(write([row])).rejects.toThrow(reason);
  });

  it.for([
    ['DE', 'GRÜN', 19.9, 'windows-1252', '19,90'],
    ['UK', 'GRÜN', 19.9, 'windows-1252', '19.90'],
    ['JP', '緑', 1990, 'shift_jis', '1990'],
    ['PL', 'ŻÓŁTY', 19.9, 'utf-8', '19.90'],
  ] as const)('has the decimal mark and encoding of %s', async ([marketplace, sku, price, encoding, written]) => {
    const { file } = await write([{ sku, price }], { marketplace, current: undefined });
    expect(new TextDecoder(encoding).decode(desk.read(file))).toContain(`\n${sku}\t${written}\t`);
    expect((await desk.run('checkUpload', { file, marketplace, encoding })).problems).toEqual([]);
  });

  it('is refused with a character that its country cannot read, or with the other decimal mark', async () => {
    await expect(write([{ sku: '绿', price: 5 }], { current: undefined })).rejects.toThrow('holds 绿');
    const checked = await new Desk({ p: 'sku\tprice\nA\t19.90' }).run('checkUpload', { file: 'p', marketplace: 'FR' });
    expect(checked.problems).toEqual(['amazon-fr takes prices like 1234,50, not "19.90".']);
  });

  it('takes Noon’s form for Noon', async () => {
    const { file } = await write([{ sku: 'A,1', price: 30 }], {
      marketplace: 'noon-sa',
      partner: '12',
      current: undefined,
    });
    expect(desk.read(file).toString()).toBe('country_code,id_partner,partner_sku,price\r\nsa,12,"A,1",30.00\r\n');
  });
});

describe('a listing file, from a synthetic template', async () => {
  const price = (id: string): string =>
    `purchasable_offer[marketplace_id=${id}][audience=ALL]#1.our_price#1.schedule#1.value_with_tax`;
  const [DE, FR] = [price('A1PA6795UKMFR9'), price('A13V1IB3VIYZZH')];
  const fields = ['contribution_sku#1.value', '::record_action', 'condition_type#1.value', DE, FR];
  const head = [
    ['settings=primaryMarketplaceId=amzn1.mp.o.A1PA6795UKMFR9&labelRow=4&attributeRow=5&dataRow=8'],
    ['Help'],
    ['Offer'],
    ['SKU', 'Action', 'Condition', 'Price', 'Price'],
    fields,
  ];
  const desk = new Desk({
    'template.xlsm': await writeWorkbook([
      { name: 'Valid Values', rows: [[null, 'Condition - [ mug ]', 'New', 'Used - Good']] },
      { name: 'Vorlage', rows: [...head, ['EXAMPLE-1', 'Delete'], ['EXAMPLE-2'], ['LEFT-OVER', 'Delete']] },
    ]),
    'legacy.txt':
      'TemplateType=fptcustom\tVersion=1\nSKU\tAction\tPrice\nitem_sku\tupdate_delete\tstandard_price\nOLD\tUpdate\t1',
  });
  const ROW = {
    'contribution_sku#1.value': '001',
    '::record_action': 'Edit (Partial Update)',
    'condition_type#1.value': 'new',
    [DE]: 9.5,
  };
  const write = (row: object, marketplace = 'DE', file = 'template.xlsm') =>
    desk.run('writeListingFile', { file, marketplace, rows: [row] });

  it('holds the intended rows and none of the template’s examples', async () => {
    const text = desk.read((await write(ROW)).file).toString();
    expect(text).not.toMatch(/EXAMPLE|LEFT-OVER/);
    expect(text.split('\r\n').slice(7)).toEqual(['001\tEdit (Partial Update)\tNew\t9.5\t', '']);
    const legacy = await write(
      { item_sku: 'A', update_delete: 'PartialUpdate', standard_price: 2 },
      'DE',
      'legacy.txt',
    );
    expect(desk.read(legacy.file).toString().split('\r\n').slice(3)).toEqual(['A\tPartialUpdate\t2', '']);
  });

  it('takes its valid values from the sheet that has them, whatever its language', async () => {
    const values = [
      ['Angebot'],
      [null, 'Action - [  ]', 'Bearbeiten (Teilaktualisierung)', 'Löschen'],
      [null, 'Condition - [ MUG ]', 'Neu'],
    ];
    const sheets = [
      { name: 'Vorlage', rows: head },
      { name: 'Gültige Werte', rows: values },
    ];
    desk.files.set('de.xlsx', await writeWorkbook(sheets));
    const row = { ...ROW, '::record_action': 'bearbeiten (teilaktualisierung)', 'condition_type#1.value': 'Neu' };
    expect(desk.read((await write(row, 'DE', 'de.xlsx')).file).toString()).toContain('Bearbeiten (Teilaktualisierung)');
    await expect(write({ ...row, 'condition_type#1.value': 'New' }, 'DE', 'de.xlsx')).rejects.toThrow('not one of Neu');
  });

  it('refuses another country’s template or price column, a translated value, and an unstated action', async () => {
    await expect(write(ROW, 'FR')).rejects.toThrow('for amazon-de, not amazon-fr');
    await expect(write({ ...ROW, [FR]: 9.5 })).rejects.toThrow('belongs to amazon-fr');
    await expect(write({ ...ROW, 'condition_type#1.value': 'Neu' })).rejects.toThrow('not one of New, Used - Good');
    await expect(write({ ...ROW, '::record_action': null })).rejects.toThrow('needs ::record_action');
  });
});

describe('a processing report', () => {
  const read = (text: string | Buffer) => new Desk({ report: text }).run('readProcessingReport', { file: 'report' });
  const summary = (successful: number): string =>
    `Zusammenfassung:\n\tVerarbeitete Datensätze\t\t4\n\tErfolgreiche Datensätze\t\t${successful}\n`;

  it('counts a warning as accepted, in any language', async () => {
    const table =
      '\noriginal-record-number\tsku\terror-code\terror-type\terror-message\n2\t007\t8560\tError\tNo "ASIN" match\n3\tB\t99040\tWarning\tNo image';
    expect(await read(summary(3) + table)).toMatchObject({
      succeeded: false,
      processed: 4,
      rejected: 1,
      issues: [{ sku: '007', code: '8560', severity: 'error', message: 'No "ASIN" match' }, { severity: 'warning' }],
    });
    expect(await read(summary(4))).toMatchObject({ succeeded: true, accepted: 4, issues: [] });
  });

  it('finds the failed rows of Noon, Qianniu and a bulk upload, and takes no other file for a success', async () => {
    expect(await read('seller_sku,partner_error,content_error\nA,,\nB,,child is missing')).toMatchObject({
      accepted: 1,
      rejected: 1,
      issues: [{ sku: 'B' }],
    });
    expect(await read('商品ID,导入结果,失败原因\n1,成功,\n2,失败,标题过长')).toMatchObject({
      accepted: 1,
      issues: [{ sku: '2', message: '标题过长' }],
    });
    expect(await read('Original record #,Error type,Error code,Error message\n7,Error,X,Bid too low')).toMatchObject({
      succeeded: false,
      processed: null,
      rejected: 1,
    });
    await expect(read('sku,price\nA,1')).rejects.toThrow('does not say what was accepted');
  });

  it('reads one platform’s file by none of another’s rules', async () => {
    const table = '\nseller_sku\terror type\tpartner_error\nA\t\t\nB\tWarning\tchild is missing';
    expect(await read(summary(4) + table)).toMatchObject({
      processed: 2,
      rejected: 1,
      issues: [{ severity: 'error' }],
    });
  });

  it('counts a row that was not processed as rejected, though Amazon calls it a warning', async () => {
    const report =
      'Original record #,Error type,Error code,Error message\n2,Warning,Not Processed,Due to other rows\n3,Input Error,X,No parent';
    expect(await read(report)).toMatchObject({ rejected: 2, issues: [{ severity: 'error' }, { severity: 'error' }] });
  });

  it('reads Amazon’s JSON example', async (context) => {
    needSamples(context);
    expect(await read(sample('listings-feed-processing-report.json'))).toMatchObject({
      processed: 4,
      accepted: 2,
      rejected: 2,
      issueCount: 3,
    });
  });
});
