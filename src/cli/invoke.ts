import { setMaxListeners } from 'node:events';
import type { Command } from 'commander';
import { recordConsent, TrustError } from '../dataset/consent.js';
import { SeveralJudgesError } from '../judge/verdicts.js';
import { EnvironmentError, errorCode, errorMessage, InputError } from '../platform/errors.js';
import { styled } from '../views/spans.js';
import { exitStatus, type Handler, type Invocation } from './invocation.js';
import { Terminal } from './terminal.js';

/** The first signal lets sandboxes close, and the second does not wait for that. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(exitStatus.interrupted);
      controller.abort();
    });
  }
  return controller.signal;
}

/** Asks until the answer is a judge's name or number. */
async function askForJudge(error: SeveralJudgesError, { terminal, signal }: Invocation<never>) {
  const judges = [...error.judges, 'rules'];
  terminal.note(
    'Several judges have given verdicts here:',
    ...judges.map((name, at) => `  ${at + 1}. ${name}`),
  );
  for (;;) {
    const answer = await terminal.ask('Whose verdicts count?', signal);
    if (answer === undefined) throw error;
    const judge = judges.find((name) => name === answer) ?? judges[Number(answer) - 1];
    if (judge) return judge;
  }
}

/** Commands look for consent and for their judge before they change anything, so they can start again. */
async function runWithAnswers(handler: Handler<never>, invocation: Invocation<never>) {
  const { terminal, signal } = invocation;
  for (;;) {
    try {
      return await handler(invocation);
    } catch (error) {
      if (error instanceof SeveralJudgesError && terminal.isInteractive) {
        Object.assign(invocation.options, { judge: await askForJudge(error, invocation) });
        continue;
      }
      if (!(error instanceof TrustError) || !terminal.isInteractive) throw error;
      terminal.note(...error.lines);
      if (!(await terminal.confirm('Trust them and go on?', signal))) {
        throw new InputError({ message: 'Nothing was trusted, so the command did not go on.' });
      }
      recordConsent(error.reaches);
    }
  }
}

function report(error: unknown, terminal: Terminal, debug: boolean): number {
  const isInput = error instanceof InputError || error instanceof TrustError;
  const isExpected = isInput || error instanceof EnvironmentError;
  const message = errorMessage(error);
  const problems = error instanceof InputError ? error.problems : [];
  terminal.note(
    styled('red', debug && error instanceof Error ? (error.stack ?? message) : message),
  );
  if (errorCode(error) === 'ENOSPC')
    terminal.note('  The disk is full. Make room, and run it again.');
  else if (!isExpected && !debug) terminal.note('  Run it again with --debug to see where.');
  const untrusted = error instanceof TrustError ? error.reaches : undefined;
  terminal.result({ error: { message, problems, untrusted } }, () => []);
  return isInput ? exitStatus.input : exitStatus.environment;
}

/** Runs a command, and turns whatever it throws into a message and an exit status. */
export async function invoke(handler: Handler<never>, command: Command): Promise<void> {
  const globals = command.optsWithGlobals<{ C?: string; json?: boolean; debug?: boolean }>();
  const terminal = new Terminal(globals.json ?? false);
  const signal = interruption();
  // A reader such as `head` may close the pipe early; the work and its status still stand.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') throw error;
    });
  }
  try {
    const options = command.opts<never>();
    process.exitCode = await runWithAnswers(handler, {
      args: command.args,
      options,
      folder: globals.C,
      terminal,
      signal,
    });
  } catch (error) {
    if (signal.aborted) terminal.note('Interrupted.');
    process.exitCode = signal.aborted
      ? exitStatus.interrupted
      : report(error, terminal, !!globals.debug);
  }
  terminal.clearProgress();
}
