import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { productRoot } from '../platform/paths.ts';
import { manifestOf } from './manifest.ts';
import { MANIFEST, SYNCED_TREES } from './trees.ts';

for (const tree of Object.values(SYNCED_TREES)) {
  const folder = join(productRoot, tree);
  writeFileSync(join(folder, MANIFEST), manifestOf(folder));
}
