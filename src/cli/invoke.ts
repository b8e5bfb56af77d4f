// Runs a command's handler, prints its result, and turns an error into a message and an exit status.
import { setMaxListeners } from 'node:events';
import { recordConsent, TrustError } from '../dataset/consent.js';
import { openDataset, openOptionalDataset } from '../dataset/dataset.js';
import { SeveralJudgesError } from '../judge/verdicts.js';
import { EnvironmentError, errorCode, errorMessage, InputError } from '../platform/errors.js';
import { styled } from '../views/spans.js';
import { exitStatus, type CommandDefinition, type Invocation } from './command.js';
import { Terminal } from './terminal.js';

type Handler = NonNullable<CommandDefinition['run']>;
type AnyInvocation = Parameters<Handler>[0];

/** The flags of `paranoia` itself, under the keys that Commander gives them. */
export interface GlobalOptions {
  C?: string;
  json?: boolean;
  debug?: boolean;
}

/** The first Ctrl-C aborts the signal, so that sandboxes can close. The second exits at once. */
function listenForInterrupts(): AbortSignal {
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

/** A reader such as `head` may close the pipe early. The command should still finish its work. */
function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') throw error;
    });
  }
}

/** Asks until the answer is a judge's name or number. */
async function askForJudge(error: SeveralJudgesError, { terminal, signal }: Invocation) {
  const judges = [...error.judges, 'rules'];
  terminal.note(
    'Several judges have given verdicts here:',
    ...judges.map((name, index) => `  ${index + 1}. ${name}`),
  );
  for (;;) {
    const answer = await terminal.ask('Whose verdicts count?', signal);
    if (answer === undefined) throw error;
    const judge = judges.find((name) => name === answer) ?? judges[Number(answer) - 1];
    if (judge) return judge;
  }
}

async function askForConsent(error: TrustError, { terminal, signal }: Invocation): Promise<void> {
  terminal.note(...error.lines);
  if (!(await terminal.confirm('Trust them and go on?', signal))) {
    throw new InputError({ message: 'Nothing was trusted, so the command did not go on.' });
  }
  recordConsent(error.reaches);
}

/**
 * When the handler lacks consent or a choice of judge, this asks the user and runs the handler
 * again. That is safe because commands look for both before they change anything.
 */
async function runWithPrompts(handler: Handler, invocation: AnyInvocation) {
  for (;;) {
    try {
      return await handler(invocation);
    } catch (error) {
      if (!invocation.terminal.isInteractive) throw error;
      if (error instanceof SeveralJudgesError) {
        Object.assign(invocation.options, { judge: await askForJudge(error, invocation) });
      } else if (error instanceof TrustError) {
        await askForConsent(error, invocation);
      } else {
        throw error;
      }
    }
  }
}

/** Prints an error, and returns the exit status for it. */
function reportError(error: unknown, terminal: Terminal, debug = false): number {
  const isBadInput = error instanceof InputError || error instanceof TrustError;
  const isExpected = isBadInput || error instanceof EnvironmentError;
  const message = errorMessage(error);
  const stack = debug && error instanceof Error ? error.stack : undefined;
  terminal.note(styled('red', stack ?? message));
  if (errorCode(error) === 'ENOSPC') {
    terminal.note('  The disk is full. Make room, and run it again.');
  } else if (!isExpected && !debug) {
    terminal.note('  Run it again with --debug to see where.');
  }
  const problems = error instanceof InputError ? error.problems : [];
  const untrusted = error instanceof TrustError ? error.reaches : undefined;
  terminal.printResult({ data: { error: { message, problems, untrusted } } });
  return isBadInput ? exitStatus.input : exitStatus.environment;
}

/** Returns the exit status. */
export async function invoke(
  handler: Handler,
  { args, options }: Pick<AnyInvocation, 'args' | 'options'>,
  { C: folder, json = false, debug }: GlobalOptions,
): Promise<number> {
  const terminal = new Terminal(json);
  const signal = listenForInterrupts();
  ignoreClosedPipes();
  const progress = {
    signal,
    onStep: (step: string) => terminal.showProgress(`${step}…`),
    onNotice: (notice: string) => terminal.note(notice.endsWith('.') ? notice : `${notice}.`),
  };
  const invocation = {
    args,
    options,
    folder,
    terminal,
    signal,
    progress,
    get dataset() {
      return openDataset(folder);
    },
    get optionalDataset() {
      return openOptionalDataset(folder);
    },
  };
  try {
    const result = await runWithPrompts(handler, invocation);
    terminal.printResult(result);
    return exitStatus[result.status ?? 'fine'];
  } catch (error) {
    if (!signal.aborted) return reportError(error, terminal, debug);
    terminal.note('Interrupted.');
    return exitStatus.interrupted;
  }
}
