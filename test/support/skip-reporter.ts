/** The reference folder is no part of the project, so a clone without it must still pass. */
const isAllowedSkip = (reason) => reason.includes('PARANOIA_TEST_REFERENCE');

/** Says why each test was skipped. With PARANOIA_TEST_NO_SKIPS set, a skip fails the run. */
export default class SkipReporter {
  onTestRunEnd(modules) {
    const all = modules.flatMap((module) => [...module.children.allTests()]);
    // A test that a tag filter left out is skipped without a note, and is not counted.
    const tests = all.filter((test) => test.result().state !== 'skipped' || test.result().note);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    const reasons = inState('skipped').map((test) => test.result().note);
    for (const reason of new Set(reasons)) {
      console.log(`Skipped ${reasons.filter((other) => other === reason).length}: ${reason}`);
    }
    const unexcused = reasons.filter((reason) => !isAllowedSkip(reason));
    const refused = process.env.PARANOIA_TEST_NO_SKIPS ? unexcused.length : 0;
    if (refused) {
      console.log(`PARANOIA_TEST_NO_SKIPS is set, so ${refused} of these count as failures.`);
      process.exitCode = 1;
    }
    const [passed, failed] = [inState('passed').length, inState('failed').length + refused];
    console.log(`${passed} passed, ${failed} failed, ${reasons.length - refused} skipped`);
  }
}
