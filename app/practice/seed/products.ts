import type { Account } from '../accounts.ts';
import type { Country, Product } from '../model.ts';
import { Dice } from './dice.ts';

const GOODS = [
  ['MUG', 'Stoneware Mug'],
  ['PAN', 'Cast Iron Skillet, 12"'],
  ['BRD', 'Bamboo Cutting Board'],
  ['TWL', 'Linen Tea Towel'],
  ['KTL', 'Gooseneck Kettle'],
  ['LMP', 'Desk Lamp'],
  ['RUG', 'Wool Bath Rug'],
  ['JAR', 'Spice Jar Set'],
  ['POT', 'Ceramic Planter, 6"'],
  ['APR', 'Canvas Apron'],
  ['PRS', 'Café Press'],
  ['BSK', 'Seagrass Basket'],
] as const;
const COLOURS = [
  ['BLK', 'Black'],
  ['WHT', 'White'],
  ['GRN', 'Green'],
  ['BLU', 'Blue'],
  ['RED', 'Red'],
] as const;

export function seedProducts(account: Account, country: Country): Product[] {
  const dice = new Dice(account.id, country, 'products');
  const prefix = account.id.slice(0, 3).toUpperCase();
  return GOODS.flatMap(([code, title]) =>
    COLOURS.slice(0, country === 'US' ? 5 : 2).map(([shade, colour]): Product => {
      const sku = `${prefix}-${code}-${shade}`;
      return {
        sku,
        asin: `B0${new Dice(sku).digits(8)}`,
        title: `${title} (${colour})`,
        price: dice.between(12, 59) * 100 + 99,
        available: dice.chance(0.25) ? dice.between(0, 6) : dice.between(20, 240),
        inbound: dice.chance(0.3) ? dice.between(1, 5) * 12 : 0,
        reserved: dice.between(0, 4),
        status: code === 'BSK' && shade === 'WHT' ? 'Suppressed' : 'Active',
      };
    }),
  );
}
