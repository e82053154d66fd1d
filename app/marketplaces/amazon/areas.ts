import type { Region } from '../region.ts';

/** Amazon serves each country from one of three areas. Its days follow these clocks. */
const ZONES_BY_AREA: Record<string, Record<string, string>> = {
  na: { US: 'America/Los_Angeles', CA: 'America/Los_Angeles', MX: 'America/Los_Angeles', BR: 'America/Sao_Paulo' },
  eu: {
    ...Object.fromEntries(['DE', 'FR', 'IT', 'ES', 'NL', 'BE', 'SE', 'PL'].map((country) => [country, 'Europe/Paris'])),
    UK: 'Europe/London',
    IE: 'Europe/Dublin',
    TR: 'Europe/Istanbul',
    AE: 'Asia/Dubai',
    SA: 'Asia/Riyadh',
    EG: 'Africa/Cairo',
    ZA: 'Africa/Johannesburg',
    IN: 'Asia/Kolkata',
  },
  fe: { JP: 'Asia/Tokyo', AU: 'Australia/Sydney', SG: 'Asia/Singapore' },
};

function areaOf({ country }: Pick<Region, 'country'>): string {
  return Object.keys(ZONES_BY_AREA).find((area) => country! in ZONES_BY_AREA[area]!)!;
}

export function zoneOf(region: Pick<Region, 'country'>): string {
  return ZONES_BY_AREA[areaOf(region)]![region.country!]!;
}

export function areasOf(regions: Region[]): string[] {
  return [...new Set(regions.map(areaOf))];
}
