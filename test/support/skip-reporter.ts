/** Says why each test was skipped. With PARANOIA_TEST_NO_SKIPS set, a skip fails the run. */
export default class SkipReporter {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    const reasons = inState('skipped').map(
      (test) => test.result().note ?? 'filtered out or marked',
    );
    for (const reason of new Set(reasons)) {
      console.log(`Skipped ${reasons.filter((other) => other === reason).length}: ${reason}`);
    }
    const refused = process.env.PARANOIA_TEST_NO_SKIPS ? reasons.length : 0;
    if (refused) {
      console.log('PARANOIA_TEST_NO_SKIPS is set, so these count as failures.');
      process.exitCode = 1;
    }
    const [passed, failed] = [inState('passed').length, inState('failed').length + refused];
    console.log(`${passed} passed, ${failed} failed, ${reasons.length - refused} skipped`);
  }
}
