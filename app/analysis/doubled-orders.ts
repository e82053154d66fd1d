import { AppError } from '../contract/errors.ts';
import { defineMessages } from '../contract/text.ts';

const say = defineMessages('analysis.doubled', {
  sortedAfterJoining: [
    '{count} {count|order lists|orders list} a line twice, the first in row {row}. That looks like overlapping exports that were joined and then sorted, and the copies cannot be told from real lines. Join the exports again without sorting, or export the period as one file.',
    '有 {count} 个订单的同一行出现了两次，第一处在第 {row} 行。这像是把有重叠的导出文件合并后又排了序，无法区分重复行和真实的行。请重新合并且不要排序，或把整个时间段导出为一个文件。',
  ],
});

const LEAST_ORDERS = 3;
const MOST_BY_CHANCE = 0.001;
const USUAL_SHARE = 0.05;
const IMPLAUSIBLE = { share: 0.2, orders: 8 };

/** An export lists the same line twice in an order now and then. Sorting joined exports does that to a whole stretch of orders. */
export class DoubledOrders {
  private count = 0;
  private firstRow = 0;
  private latest = -1;
  private streak = 0;
  private longestStreak = 0;

  /** `order` counts up through the file. */
  add(order: number, rowNumber: number): void {
    if (order === this.latest) return;
    this.streak = order === this.latest + 1 ? this.streak + 1 : 1;
    this.longestStreak = Math.max(this.longestStreak, this.streak);
    this.latest = order;
    this.firstRow ||= rowNumber;
    this.count++;
  }

  /**
   * Sorted by time, the copies are in a streak. Sorted by anything else they are scattered, and only their share shows them.
   * One copy is enough where the file `isSorted`: a second export's header has been moved to its top or its end.
   */
  check(orderCount: number, mayBeCommon: boolean, isSorted: boolean): void {
    const { count, longestStreak } = this;
    const shareElsewhere = (count - longestStreak + 1) / (orderCount - longestStreak + 1 / USUAL_SHARE);
    const isStreak = longestStreak >= LEAST_ORDERS && orderCount * shareElsewhere ** longestStreak < MOST_BY_CHANCE;
    const isImplausible = !mayBeCommon && count > Math.max(IMPLAUSIBLE.orders, IMPLAUSIBLE.share * orderCount);
    if (isStreak || isImplausible || (isSorted && count > 0))
      throw new AppError('invalid', say.sortedAfterJoining({ count, row: this.firstRow }));
  }
}
