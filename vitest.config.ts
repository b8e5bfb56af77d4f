import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These files take several minutes, so they start first and the other files run beside them. */
const slowest = /\/real\/(starter|install|queue-faults)\./;

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => Number(!slowest.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', './test/support/skip-reporter.ts'],
    // Tests mostly wait for processes, so one worker more than there are cores keeps the cores busy.
    maxWorkers: availableParallelism() + 1,
    isolate: false,
    sequence: { sequencer: SlowestFirst },
    tags: [{ name: 'long', description: 'A slow test, which `npm run test:long` runs.' }],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    unstubEnvs: true,
    expect: { requireAssertions: true },
  },
});
