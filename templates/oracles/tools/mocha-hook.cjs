// Loaded into Mocha, where it appends each result to $PARANOIA_REPORT. Mocha's own output stays as it is.
const { appendFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');

const report = process.env.PARANOIA_REPORT;
const { prototype } = createRequire(realpathSync(process.argv[1]))('mocha').Runner;
const outcomes = { pass: 'PASSED', fail: 'FAILED', pending: 'SKIPPED' };

const { emit } = prototype;
prototype.emit = function (event, ...args) {
  if (event in outcomes) appendFileSync(report, `${outcomes[event]} ${args[0].fullTitle().replace(/\s+/g, ' ').trim()}\n`);
  return emit.call(this, event, ...args);
};
