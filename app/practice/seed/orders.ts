import type { Account } from '../accounts.ts';
import { addDays } from '../calendar.ts';
import { COUNTRIES, type Country, type Order, type OrderItem, type Product } from '../model.ts';
import { Dice } from './dice.ts';

const DAYS = 100;
const BUYERS = ['Ava', 'Noah', 'Mia', 'Liam', 'Zoë', 'Omar', 'Wei', 'Jürgen', 'Priya', 'Mateo', 'Hana', 'Tom'];
const PLACES = {
  US: [
    ['Austin', 'TX', '78701'],
    ['Boston', 'MA', '02108'],
    ['Denver', 'CO', '80202'],
    ['Seattle', 'WA', '98101'],
  ],
  DE: [
    ['München', 'Bayern', '80331'],
    ['Dresden', 'Sachsen', '01067'],
    ['Köln', 'Nordrhein-Westfalen', '50667'],
  ],
} as const;

function itemOf(product: Product, country: Country, dice: Dice): OrderItem {
  const quantity = dice.chance(0.75) ? 1 : dice.between(2, 4);
  const price = product.price * quantity;
  const { taxRate } = COUNTRIES[country];
  const tax = Math.round((price * taxRate) / (country === 'DE' ? 1 + taxRate : 1));
  return { sku: product.sku, quantity, price, tax };
}

/** Newest first. A day's orders depend only on the account, the country and that day. */
export function seedOrders(account: Account, country: Country, today: string, products: Product[]): Order[] {
  const onSale = products.filter((product) => product.status === 'Active');
  const orders = Array.from({ length: DAYS }, (_, age) => {
    const day = addDays(today, -1 - age);
    const dice = new Dice(account.id, country, day);
    return Array.from({ length: country === 'US' ? dice.between(3, 9) : dice.between(1, 4) }, (): Order => {
      const [city, region, postalCode] = dice.pick<readonly [string, string, string]>(PLACES[country]);
      const bought = new Set(Array.from({ length: dice.chance(0.15) ? 2 : 1 }, () => dice.pick(onSale)));
      const status = dice.chance(0.05) ? 'Cancelled' : age === 0 ? 'Pending' : 'Shipped';
      return {
        id: `${country === 'US' ? '11' : '30'}${dice.digits(1)}-${dice.digits(7)}-${dice.digits(7)}`,
        purchasedAt: new Date(Date.parse(day) + dice.between(0, 86_399) * 1000).toISOString(),
        status,
        buyer: dice.pick(BUYERS),
        city,
        region,
        postalCode,
        items: [...bought].map((product) => itemOf(product, country, dice)),
        refunded: dice.chance(0.04) && status === 'Shipped' && age > 7,
      };
    });
  });
  return orders.flat().sort((a, b) => b.purchasedAt.localeCompare(a.purchasedAt));
}
