import { expect, it } from 'vitest';
import { type Control, effectOf, holdsData, isSignIn } from '../../app/policy/gate/controls.ts';

const field = (hints: string, more: Partial<Control> = {}): Control => ({
  role: 'text',
  name: '',
  value: '',
  type: 'text',
  hints,
  submits: false,
  surroundings: '',
  row: null,
  ticksRow: false,
  dialog: '',
  page: 'https://shop.example/ads',
  passwords: 0,
  form: null,
  ...more,
});
const form = (submitLabel: string, ...types: string[]) => ({
  method: 'post',
  action: 'https://shop.example/do',
  submitLabel,
  fields: types.map((type) => ({ type, hints: '' })),
});
const row = { name: 'Campaign 1', text: 'Campaign 1', marks: [] };

it.each(
  Object.entries({
    drastic:
      'Delete|Delete report|Buy now|Place your order|Send message|Cancel order|Issue refund|Pause|删除|立即支付|发送|暂停|削除|Löschen|Supprimer|Eliminar|Usuń|Satın al|حذف',
    save: 'Save|Save changes|Save red search light now|Update|Upload file|Create campaign|保存|保存する|Speichern|Enregistrer|Guardar|Opslaan|Spara|Kaydet|حفظ',
    read: 'Search|Apply filters|Remove all filters|Export|Save as CSV|Create report|Request report|导出|查询|検索|Herunterladen',
    nothing: 'Next|Cancel|Orders|Saved views|Shipments|待发货|已暂停|退款管理',
  }).flatMap(([deed, labels]) => labels.split('|').map((label) => [label, deed])),
)('takes the label "%s" to name %s', (label, deed) => expect(effectOf(label!) ?? 'nothing').toBe(deed));

it('knows a sign-in form from one that adds a user, changes a password or asks for one before a deed', () => {
  const at = (page: string, label: string, ...types: string[]) =>
    field('', { page, form: form(label, ...types), passwords: types.filter((type) => type === 'password').length });
  const signIns = [
    at('https://shop.example/', '登录', 'text', 'password'),
    at('https://shop.example/admin/login/', 'Go', 'email'),
    at('https://shop.example/#/sign-in', 'Weiter', 'text', 'password'),
    field('账号', { passwords: 1 }),
  ];
  const others = [
    at('https://shop.example/users/new', 'Hozzáad', 'email', 'password'),
    at('https://shop.example/login', 'Confirm', 'password', 'password'),
    at('https://shop.example/admin/auth/group/add/', 'Mentés', 'text'),
    at('https://shop.example/settings/2fa', 'Kikapcsol', 'password'),
  ];
  expect([...signIns, ...others].map((each) => isSignIn(each))).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(isSignIn(at('https://shop.example/payout', 'Go', 'password'), true)).toBe(false);
  expect(isSignIn(at('https://shop.example/', 'Go', 'email', 'password'), true)).toBe(true);
});

it('tells a search or filter field, and the box that ticks a row, from the seller’s data', () => {
  const filters = [
    field('Search campaigns'),
    field('关键词搜索'),
    field('start', { type: 'date' }),
    field('SKU', { form: form('Request report') }),
    field('', { role: 'choice', row, ticksRow: true }),
  ];
  const data = [
    field('Bid'),
    field('Top of search bid'),
    field('Search terms', { form: form('Save') }),
    field('End', { type: 'date', row }),
  ];
  expect([...filters, ...data].map(holdsData)).toEqual([...filters.map(() => false), ...data.map(() => true)]);
});
