// Prints the JSON report of Jest or Vitest, which is on stdin, as lines for $PARANOIA_REPORT.
const { testResults } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));

for (const { assertionResults } of testResults) {
  for (const { status, fullName } of assertionResults) {
    const outcome = { passed: 'PASSED', failed: 'FAILED' }[status] ?? 'SKIPPED';
    console.log(outcome, fullName.replace(/\s+/g, ' ').trim());
  }
}
