import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { productRoot } from '../platform/paths.ts';
import { MANIFEST, manifestOf, SYNCED_TREES } from './trees.ts';

for (const tree of Object.values(SYNCED_TREES)) {
  const folder = join(productRoot, tree);
  writeFileSync(join(folder, MANIFEST), manifestOf(folder));
}
