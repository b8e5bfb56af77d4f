// Loaded before a Node program of checks. It keeps a file in $PARANOIA_PENDING until the program has
// run to its end, or has called `process.exit(0)` itself. `node --test` loads it into each test file.
const { realpathSync, rmSync, writeFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');

const { PARANOIA_PENDING: folder, PARANOIA_ORACLE: oracle } = process.env;

function guard(main) {
  const pending = `${folder}/${process.pid}`;
  writeFileSync(pending, '');
  // The programs that the checks start are not checks.
  delete process.env.PARANOIA_PENDING;
  let [evaluated, ended, crashed] = [true, false, false];

  // A module can wait for ever on a top-level `await`, and Node then exits for want of work.
  setImmediate(() => {
    if (!main || process.mainModule) return;
    evaluated = false;
    import(pathToFileURL(main)).then(() => (evaluated = true), () => {});
  });
  process.on('beforeExit', () => (ended = evaluated));
  process.on('uncaughtExceptionMonitor', () => (crashed = true));

  const isCheck = (frame) =>
    (main && (frame.includes(main) || frame.includes(pathToFileURL(main)))) ||
    (oracle && frame.includes(`${oracle}/`)) ||
    /\[(eval\d*|stdin)\]|\/tests?\/[^/]+$/.test(frame);
  const exit = process.exit;
  process.exit = function (...args) {
    const frames = new Error().stack.split('\n').slice(2);
    const caller = frames.find((frame) => /:\d+\)?$/.test(frame) && !/[( ]node:|\/node_modules\//.test(frame));
    ended = !caller || isCheck(caller);
    return exit.apply(process, args);
  };

  process.on('exit', (code) => {
    if (!code && ended && !crashed) rmSync(pending, { force: true });
  });
}

if (folder && !process.execArgv.includes('--test')) {
  const isInline = process.execArgv.some((flag) => /^(-e|--eval)$/.test(flag));
  const file = isInline || process.argv[1] === '-' ? undefined : process.argv[1];
  guard(file && realpathSync(require.resolve(file)));
}
