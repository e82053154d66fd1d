import { percent } from '../../marketplaces/money.ts';
import { say } from './messages.ts';
import { template } from './template.ts';

/** A rate that was near its limit stays so until it has fallen by a tenth more. */
const WELL_UNDER = 0.9;

export const accountHealth = template({
  title: say.health(),
  description: say.healthDoes(),
  params: {
    nearLimit: { label: say.nearLimit(), unit: 'share', min: 0.1, max: 1, default: 0.9 },
    waitDays: { label: say.waitDays(), unit: 'count', min: 0, max: 30, default: 0 },
  },
  needs: ['health'],
  permittable: [],
  async judge({ evidence, place, params, wasFound }) {
    const reading = evidence.sources.health.on(place.store.id, place.marketplace.code, evidence.today)!;
    const rates = reading.rates.filter(
      ({ name, value, limit }) => value >= limit * params.nearLimit * (wasFound('rates', name) ? WELL_UNDER : 1),
    );
    const { listings } = reading;
    const waiting = reading.unanswered.filter(({ day }) => !params.waitDays || day <= evidence.ago(params.waitDays));
    const findings = [
      {
        key: 'rates',
        summary: say.ratesNear({ count: rates.length }),
        items: rates.map(({ name }) => name),
        figures: rates.map(({ name, value, limit }) => ({
          label: name,
          value: say.ofLimit({ value: percent(value), limit: percent(limit) }),
        })),
      },
      {
        key: 'listings',
        summary: say.listings({ count: listings.length }),
        items: listings.map(({ sku }) => sku),
        figures: listings.map(({ sku, reason }) => ({ label: sku, value: reason })),
      },
      {
        key: 'unanswered',
        summary: say.unanswered({ count: waiting.length }),
        items: waiting.map(({ id }) => id),
        figures: [{ label: say.waitingSince(), value: waiting.map(({ day }) => day).sort()[0] ?? '' }],
      },
    ];
    return { findings: findings.filter(({ items }) => items.length) };
  },
});
