import { AppError } from '../contract/errors.ts';
import { DAY_MS } from '../platform/time.ts';

/** ICU accepts these, and reads CST as Chicago and BST as Dhaka. An offset has no clock changes. */
const NOT_A_ZONE = /^(?!utc$|gmt$)[a-z]{3}$|^[+-]/i;

/** A local time is written as the instant at which a clock in UTC shows it. Both are in milliseconds. */
export class Zone {
  private readonly format: Intl.DateTimeFormat;

  constructor(name: string) {
    const refusal = new AppError('invalid', `"${name}" is not an IANA time zone. Give one such as Asia/Shanghai.`);
    if (NOT_A_ZONE.test(name)) throw refusal;
    try {
      this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    } catch {
      throw refusal;
    }
  }

  localAt(instant: number): number {
    const [, sign, hours, minutes, seconds] = /([+-])(\d+):(\d+)(?::(\d+))?$/.exec(this.format.format(instant)) ?? [];
    const offset = Number(hours ?? 0) * 3600 + Number(minutes ?? 0) * 60 + Number(seconds ?? 0);
    return instant + offset * (sign === '-' ? -1000 : 1000);
  }

  /** The first instant at which the clock has reached this time: the end of a gap, and the earlier of a repeat. */
  instantOf(local: number): number {
    const [before, after] = [local - DAY_MS, local + DAY_MS].map((near) => local - (this.localAt(near) - near));
    let [early, late] = [Math.min(before!, after!), Math.max(before!, after!)];
    if (this.localAt(early) === local) return early;
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.localAt(middle) >= local) late = middle;
      else early = middle;
    }
    return late;
  }
}
