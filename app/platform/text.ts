/** For a title or a cell: on one line, with nothing invisible, and cut to `length` characters. */
export function oneLine(text: string, length: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim();
  const characters = Array.from(line.slice(0, 2 * length + 1));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : line;
}
