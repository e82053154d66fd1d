const MAX_LENGTH = 40;

/** The name in lower-case ASCII words. Chinese becomes pinyin; a script with no Latin reading leaves `store`. */
export async function slugStem(name: string): Promise<string> {
  let latin = name.normalize('NFKC');
  if (/\p{Script=Han}/u.test(latin)) {
    const { pinyin } = await import('pinyin-pro');
    latin = latin.replace(
      /\p{Script=Han}+/gu,
      (run) => ` ${pinyin(run, { toneType: 'none', separator: '', v: true })} `,
    );
  }
  const words = latin
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replace(/[\p{M}'’]/gu, '')
    .match(/[a-z0-9]+/g);
  return words?.join('-') ?? 'store';
}

function isReserved(slug: string): boolean {
  return slug === 'default' || slug === 'aux' || slug.endsWith('-aux');
}

export function freeSlug(stem: string, isTaken: (slug: string) => boolean): string {
  for (let copy = 1; ; copy++) {
    const suffix = copy === 1 ? '' : `-${copy}`;
    const slug = stem.slice(0, MAX_LENGTH - suffix.length).replace(/-$/, '') + suffix;
    if (!isReserved(slug) && !isTaken(slug)) return slug;
  }
}
