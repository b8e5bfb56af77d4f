// Makes Jest, Vitest and Mocha append their results to $PARANOIA_REPORT. NODE_OPTIONS loads this file
// into every Node program, so it finds a runner however the project's scripts start it.
const { appendFileSync, existsSync, readFileSync } = require('node:fs');
const { basename, relative } = require('node:path');

const report = process.env.PARANOIA_REPORT;
const outcomes = { passed: 'PASSED', failed: 'FAILED' };
const record = (status, name) =>
  appendFileSync(report, `${outcomes[status] ?? 'SKIPPED'} ${name.replaceAll('\n', ' ')}\n`);

// Mocha takes this file as its reporter.
module.exports = function (runner) {
  for (const [event, status] of Object.entries({ pass: 'passed', fail: 'failed', pending: 'skipped' })) {
    runner.on(event, (test) => record(status, test.fullTitle()));
  }
};

/** Jest and Vitest write the same JSON. A file that does not load has no results of its own. */
function recordJson(file) {
  if (!existsSync(file)) return;
  for (const { name, status, assertionResults } of JSON.parse(readFileSync(file, 'utf8')).testResults) {
    const path = relative(process.cwd(), name);
    if (!assertionResults.length) record(status, path);
    for (const test of assertionResults) record(test.status, `${path}::${test.fullName.trim()}`);
  }
}

const [, runner] = /^_?(jest|vitest|mocha)(\.m?js)?$/.exec(basename(process.argv[1] ?? '')) ?? [];
if (runner && report && !process.env.PARANOIA_IN_RUNNER) {
  // Runners that the tests start themselves are no part of the report.
  process.env.PARANOIA_IN_RUNNER = '1';
  const json = `${report}.${process.pid}.json`;
  if (runner === 'mocha') process.argv.push('--reporter', __filename);
  else process.argv.push(runner === 'jest' ? '--json' : '--reporter=json', `--outputFile=${json}`);
  process.on('exit', () => recordJson(json));
}
