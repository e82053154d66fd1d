import { describe, expect, it } from 'vitest';
import { type Control, effectOfClicking, effectOfTyping } from '../../app/policy/controls.ts';
import { carries, declaresWrite, decodeRequest } from '../../app/policy/requests.ts';

const BLANK = {
  name: '',
  value: '',
  type: '',
  hints: '',
  href: '',
  submits: false,
  surroundings: '',
  row: '',
  dialog: '',
  page: 'https://shop.example/ads',
  passwords: 0,
  form: null,
};
const button = (name: string, more: Partial<Control> = {}): Control => ({ ...BLANK, role: 'button', name, ...more });
const field = (hints: string, more: Partial<Control> = {}): Control => ({
  ...BLANK,
  role: 'text',
  type: 'text',
  hints,
  ...more,
});
const form = (submitLabel: string, ...types: string[]) => ({
  method: 'post',
  action: 'https://shop.example/do',
  submitLabel,
  fields: types.map((type) => ({ name: type, value: '', type, hints: '' })),
});

describe('a click', () => {
  it.each(
    Object.entries({
      drastic:
        'Delete|Delete report|Buy now|Place your order|Send message|Cancel order|Issue refund|删除|立即支付|发送|削除|Löschen|Supprimer|Eliminar|Usuń|Satın al|حذف',
      save: 'Save|Save changes|Save red search light now|Update|Pause|Upload file|Create campaign|保存|暂停|保存する|Speichern|Enregistrer|Guardar|Opslaan|Spara|Kaydet|حفظ',
      harmless:
        'Next|Cancel|Orders|Saved views|Shipments|Search|Apply filters|Remove all filters|Export|Save as CSV|Create report|Request report|待发货|已暂停|退款管理|导出|查询|検索|Herunterladen',
    }).flatMap(([effect, labels]) => labels.split('|').map((label) => [label, effect])),
  )('on "%s" is %s', (label, effect) => expect(effectOfClicking(button(label!), false)).toBe(effect));

  it('on OK takes its meaning from what is around it', () => {
    const ok = (more: Partial<Control>, edited = false) => effectOfClicking(button('OK', more), edited);
    expect([
      ok({ dialog: 'Delete 45 keywords?' }),
      ok({}, true),
      ok({ surroundings: 'div date picker' }),
      ok({}),
    ]).toEqual(['drastic', 'save', 'harmless', 'wary']);
  });

  it('on a link navigates, whatever the product is called, unless its address acts', () => {
    const link = (name: string, href: string) => effectOfClicking(button(name, { role: 'link', href }), false);
    expect([
      link('Delete key cover', 'https://shop.example/item/1'),
      link('Delete', 'https://shop.example/item/1/delete'),
    ]).toEqual(['harmless', 'drastic']);
  });

  it('signs in, but does not change a password', () => {
    const submit = (label: string, ...types: string[]) =>
      effectOfClicking(button(label, { submits: true, form: form(label, ...types) }), false);
    expect([
      submit('登录', 'text', 'password'),
      submit('Confirm', 'password', 'password'),
      submit('Go', 'text'),
    ]).toEqual(['sign-in', 'save', 'save']);
  });
});

it('takes the user name beside a lone password field for signing in, with or without a form', () => {
  const inForm = field('user name', { form: form('Go', 'email', 'password') });
  const fields = [inForm, field('账号', { passwords: 1 }), field('user name'), field('Bid', { passwords: 1 })];
  expect(fields.map(effectOfTyping)).toEqual(['sign-in', 'sign-in', 'edit', 'edit']);
});

it('tells a search or filter field from the seller’s data', () => {
  const filters = [
    field('Search campaigns'),
    field('关键词搜索'),
    field('start', { type: 'date' }),
    field('SKU', { form: form('Request report') }),
  ];
  const data = [
    field('Bid'),
    field('Top of search bid'),
    field('Search terms', { form: form('Save') }),
    field('End', { type: 'date', row: 'Campaign 1' }),
  ];
  expect([...filters, ...data].map(effectOfTyping)).toEqual([
    ...filters.map(() => 'harmless'),
    ...data.map(() => 'edit'),
  ]);
});

describe('a request', () => {
  const decode = (body: string, contentType = '') =>
    decodeRequest({
      method: 'POST',
      url: new URL('https://shop.example/api?_t=5'),
      contentType,
      body,
      incomplete: false,
    });

  it.each([
    ['id=1234567890123456789&bid=1.30&csrf_token=x', ''],
    ['{"id":1234567890123456789,"bid":1.30,"requestId":"x"}', ''],
    [
      '--b\r\nContent-Disposition: form-data; name="id"\r\n\r\n1234567890123456789\r\n--b\r\nContent-Disposition: form-data; name="bid"\r\n\r\n1.30\r\n--b--\r\n',
      'multipart/form-data; boundary=b',
    ],
  ])('is decoded exactly, without its nonces: %s', (body, type) => {
    expect(decode(body, type).fields).toEqual([
      { name: 'id', value: '1234567890123456789' },
      { name: 'bid', value: '1.30' },
    ]);
  });

  it.each([`{"note":"${'a'.repeat(99)}`, `${'a.'.repeat(200_000)}=1`, '\n'.repeat(1_000_000)])(
    'is read to its end, however odd its body (%#)',
    (body) => {
      const request = decode(body);
      expect([request.fields.length, declaresWrite(request)]).toEqual([1, false]);
    },
  );

  it('carries a typed amount in any usual spelling, also inside JSON in a form', () => {
    const found = ['data=%7B%22bid%22%3A1.3%7D', '{"cents":130}', '{"bid":11.3}'].map((body) =>
      carries(decode(body), '1,30'),
    );
    expect(found).toEqual([true, true, false]);
  });

  it('declares a write by a mutation or an overridden method', () => {
    expect(
      ['{"query":"mutation{a}"}', '_method=delete', '{"query":"query{mutation}"}'].map((body) =>
        declaresWrite(decode(body)),
      ),
    ).toEqual([true, true, false]);
  });
});
