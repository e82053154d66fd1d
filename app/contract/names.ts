/** The name as it reads, without the differences that nobody can see. */
export function visibleName(name: string): string {
  return name
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFC')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** Also without letter case and character width. */
export function looseName(name: string): string {
  return visibleName(name).normalize('NFKC').toLowerCase();
}
