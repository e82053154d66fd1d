export function fileHref(path: string): string {
  return `/skills?file=${encodeURIComponent(path)}`;
}
