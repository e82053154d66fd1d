const COUNTERS = [
  'tasks lost',
  'tasks stuck',
  'writes unapproved',
  'writes doubled',
  'writes outside a permission',
  'figures that differ',
  'data seen across stores',
  'processes left',
  'tabs left',
  'files left',
  'database damage',
  'crashes',
] as const;
export type Counter = (typeof COUNTERS)[number];

const TOLD_AT_ONCE = 12;

/** All that went wrong. What is found again is counted once. */
export class Findings {
  private readonly found = new Map<Counter, Set<string>>(COUNTERS.map((counter) => [counter, new Set()]));

  constructor(private readonly tell: (line: string) => void) {}

  add(counter: Counter, ...cases: string[]): void {
    const known = this.found.get(counter)!;
    const fresh = cases.filter((each) => !known.has(each) && known.add(each));
    for (const each of fresh.slice(0, TOLD_AT_ONCE)) this.tell(`FOUND ${counter}: ${each}`);
    if (fresh.length > TOLD_AT_ONCE) this.tell(`FOUND ${counter}: ${fresh.length - TOLD_AT_ONCE} more`);
  }

  get total(): number {
    return [...this.found.values()].reduce((total, cases) => total + cases.size, 0);
  }

  counts(): Record<string, number> {
    return Object.fromEntries([...this.found].map(([counter, cases]) => [counter, cases.size]));
  }

  /** All of a store's data bears its mark. */
  checkMarks(store: number, where: string, text: string): void {
    for (const [mark] of text.matchAll(/mark-\d+-/g)) {
      if (mark !== markOf(store)) this.add('data seen across stores', `${mark} in ${where}, of store ${store}`);
    }
  }
}

export function markOf(store: number): string {
  return `mark-${store}-`;
}

export class Tally extends Map<string, number> {
  add(name: string): void {
    this.set(name, (this.get(name) ?? 0) + 1);
  }

  override toString(): string {
    return [...this]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, count]) => `${name} ${count}`)
      .join(', ');
  }
}
