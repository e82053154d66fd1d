export const SHORTEST_ID = 8;

/** The row with this id, or the only one whose id begins with it. `select` runs a clause on the rows' table. */
export function findById<Row>(id: string, select: (clause: string, ...values: string[]) => Row[]): Row | undefined {
  const [row, another] = id.length < SHORTEST_ID ? [] : select("WHERE id BETWEEN ? AND ? || '~' LIMIT 2", id, id);
  return another ? undefined : row;
}
