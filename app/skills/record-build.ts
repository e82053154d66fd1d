import { productRoot } from '../platform/paths.ts';
import { recordBuild } from './build-record.ts';

await recordBuild(productRoot, process.env);
