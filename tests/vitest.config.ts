import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** `npm run test:long` has the journeys through the whole product, which would take `npm test` past 15 minutes on two cores. */
const LONG = [
  'tests/{console,eval,soak}/*.test.ts',
  'tests/{routines,upkeep}/life.test.ts',
  'tests/upkeep/{service,upgrade}.test.ts',
  'tests/helpers/marketplace.test.ts',
];
const WITH_OWN_CONFIG = 'tests/{shops,workers}/**';

const isSlow = ({ moduleId }: TestSpecification): boolean => /\/tests\/(console|soak|changes)\//.test(moduleId);

/** A slow file that starts last would leave the other workers idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    return [...sorted.filter(isSlow), ...sorted.filter((file) => !isSlow(file))];
  }
}

export default defineConfig({
  test: {
    root: new URL('..', import.meta.url).pathname,
    projects: [
      { extends: true, test: { name: 'main', include: ['tests/**/*.test.ts'], exclude: [WITH_OWN_CONFIG, ...LONG] } },
      { extends: true, test: { name: 'long', include: LONG } },
    ],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
