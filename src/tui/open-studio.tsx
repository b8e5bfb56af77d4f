import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Component, useEffect, useState, useSyncExternalStore, type ReactNode } from 'react';
import {
  listLinkReaches,
  recordConsent,
  requireConsent,
  type TrustError,
} from '../dataset/consent.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { errorMessage } from '../platform/errors.js';
import { findUserName } from '../platform/git.js';
import { findUpward } from '../platform/locations.js';
import type { Size } from '../views/layout.js';
import { styled } from '../views/spans.js';
import { RegionContext } from './components/layout.js';
import { Page } from './components/screen.js';
import { clearScreen, enterFullScreen, inkOutput, leaveFullScreen } from './full-screen.js';
import { ScreenContext, useStudio } from './hooks.js';
import { render, useStdout } from './ink.js';
import { PasteFilter, useKeyInput } from './input.js';
import { bind } from './keys.js';
import { Home, Welcome } from './screens/home.js';
import { openWizard } from './screens/wizard/wizard.js';
import { Studio, type Ending } from './studio.js';

interface StudioOptions {
  folder?: string;
  sandbox?: SandboxKind;
  as?: string;
  signal: AbortSignal;
  /** Opens further screens over the first one. */
  then?: (studio: Studio) => unknown;
}

/** Runs the studio until the user leaves it, and always restores the terminal. */
export async function openStudio(options: StudioOptions): Promise<Ending> {
  const folder = resolve(options.folder ?? findUpward('.', 'paranoia.yaml') ?? '.');
  const isDataset = existsSync(join(folder, 'paranoia.yaml'));
  const root = isDataset ? realpathSync(folder) : folder;
  // Every screen opens the dataset, so its links need consent before the first screen is shown.
  if (isDataset) requireConsent(listLinkReaches(root));

  let ending: Ending = 'quit';
  const studio: Studio = new Studio({
    openWizard,
    root,
    user: findUserName(options.as, isDataset ? folder : undefined),
    sandbox: options.sandbox,
    askForTrust: (error) =>
      new Promise((onAnswer) => studio.push(<TrustQuestion error={error} onAnswer={onAnswer} />)),
    onEnd(how) {
      ending = how;
      ink.unmount();
    },
  });
  studio.push(isDataset ? <Home /> : <Welcome />);

  // A signal or a closed terminal acts as Ctrl-C does, so that what was typed before it is saved.
  const input = new PasteFilter(process.stdin);
  const interrupt = () => input.interrupt();
  process.stdin.on('error', interrupt).on('end', interrupt);
  options.signal.addEventListener('abort', interrupt);

  enterFullScreen();
  const ink = render(<App studio={studio} input={input} />, {
    stdin: input as unknown as NodeJS.ReadStream,
    stdout: inkOutput,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  // While the studio was stopped, the shell put the terminal back in line mode.
  const resume = () => studio.suspend(() => undefined);
  function close(): void {
    process.off('SIGCONT', resume);
    ink.unmount();
    leaveFullScreen();
    process.stdin.pause();
    studio.close();
  }
  // A second signal exits the process at once.
  process.on('SIGCONT', resume).on('exit', close);

  try {
    if (isDataset) studio.recount();
    options.then?.(studio);
    await ink.waitUntilExit();
    return ending;
  } finally {
    close();
  }
}

function App({ studio, input }: { studio: Studio; input: PasteFilter }) {
  useSyncExternalStore(studio.subscribe, studio.getStateVersion);
  useKeyInput(input, (key) => studio.press(key));
  const { width, height } = useTerminalSize();
  // The header and the hint line take a row each, and Ink keeps the last row for the cursor.
  const body = { width, height: height - 3 };
  return (
    <RegionContext value={body}>
      {studio.screens.map(({ id, element }, index) => (
        <ScreenContext key={id} value={{ studio, isOnTop: index === studio.screens.length - 1 }}>
          <ErrorBoundary>{element}</ErrorBoundary>
        </ScreenContext>
      ))}
    </RegionContext>
  );
}

function useTerminalSize(): Size {
  const { stdout } = process;
  const { write } = useStdout();
  const measure = () => ({ width: stdout.columns || 80, height: stdout.rows || 24 });
  const [size, setSize] = useState(measure);
  useEffect(() => {
    function onResize(): void {
      // Ink draws its frame again after anything that is written through it.
      write(clearScreen);
      setSize(measure());
    }
    stdout.on('resize', onResize);
    return () => void stdout.off('resize', onResize);
  }, []);
  return size;
}

/** A screen that cannot read its files shows why, and the rest of the studio goes on working. */
class ErrorBoundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: errorMessage(error) };
  }

  override render() {
    const { message } = this.state;
    if (message === undefined) return this.props.children;
    return <Page title="Cannot show this" lines={[styled('red', message)]} />;
  }
}

function TrustQuestion(props: { error: TrustError; onAnswer: (isTrusted: boolean) => void }) {
  const { error, onAnswer } = props;
  const studio = useStudio();
  // Leaving the screen in any other way means no.
  useEffect(() => () => onAnswer(false), []);
  const trust = bind('T', 'trust', 'trust these settings until they change, and go on', () => {
    recordConsent(error.reaches);
    onAnswer(true);
    studio.pop();
  });
  return <Page title="Trust" lines={error.lines} keys={trust} />;
}
