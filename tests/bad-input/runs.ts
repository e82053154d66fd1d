/** `SEED=2 TIMES=50` looks further than CI does. */
export function runs(count: number): { seed: number; numRuns: number; endOnFailure: boolean } {
  return { seed: Number(process.env.SEED ?? 1), numRuns: count * Number(process.env.TIMES ?? 1), endOnFailure: true };
}
