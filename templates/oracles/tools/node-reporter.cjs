// A reporter for `node --test` that appends each result to $PARANOIA_REPORT, and prints nothing.
const { appendFileSync } = require('node:fs');
const { resolve } = require('node:path');

module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    // Node counts a file that ran no test as one test that passed.
    if (resolve(data.name) === data.file) continue;
    const outcome = data.skip || data.todo ? 'SKIPPED' : type === 'test:pass' ? 'PASSED' : 'FAILED';
    appendFileSync(process.env.PARANOIA_REPORT, `${outcome} ${data.name.replaceAll('\n', ' ')}\n`);
  }
  // Node takes only a generator or a stream as a reporter.
  yield '';
};
