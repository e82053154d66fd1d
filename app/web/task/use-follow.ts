import { type RefObject, useLayoutEffect, useRef } from 'react';

const NEAR_END_PX = 60;

/**
 * For a scroller whose end is the present. A reader at the end follows it as `end` changes, and a reader further up
 * keeps their place, also when earlier content (a new `start`) comes in above.
 */
export function useFollow(
  start: unknown,
  end: unknown,
): { ref: RefObject<HTMLDivElement | null>; onScroll: () => void } {
  const ref = useRef<HTMLDivElement>(null);
  const below = useRef(0);
  const leaveBelow = (pixels: number): void => {
    ref.current?.scrollTo({ top: ref.current.scrollHeight - ref.current.clientHeight - pixels });
  };
  const measure = (): void => {
    if (ref.current) below.current = ref.current.scrollHeight - ref.current.clientHeight - ref.current.scrollTop;
  };
  useLayoutEffect(() => leaveBelow(below.current), [start]);
  useLayoutEffect(() => {
    if (below.current < NEAR_END_PX) leaveBelow(0);
    measure();
  }, [end]);
  return { ref, onScroll: measure };
}
