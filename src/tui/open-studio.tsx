import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { render } from 'ink';
import { listLinkReaches, requireConsent } from '../dataset/consent.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { findUserName } from '../platform/git.js';
import { findUpward } from '../platform/locations.js';
import { App } from './app.js';
import { Home } from './screens/home.js';
import { Welcome } from './screens/welcome.js';
import { Studio, type Ending } from './studio.js';
import { Keyboard } from './terminal/keyboard.js';
import { Screen } from './terminal/screen.js';

export interface StudioOptions {
  folder?: string;
  sandbox?: SandboxKind;
  as?: string;
  signal: AbortSignal;
  /** Opens further screens over the first. */
  then?: (studio: Studio) => unknown;
}

/** Runs the studio until the user leaves it, and says how they did. The terminal is always restored. */
export async function openStudio({
  folder,
  sandbox,
  as,
  signal,
  then,
}: StudioOptions): Promise<Ending> {
  const given = resolve(folder ?? findUpward('.', 'paranoia.yaml') ?? '.');
  const isDataset = existsSync(join(given, 'paranoia.yaml'));
  // Every screen opens the dataset, so its links are asked about before the first is shown.
  if (isDataset) requireConsent(listLinkReaches(realpathSync(given)));
  const screen = new Screen();
  let end: (how: Ending) => void = () => undefined;
  const ended = new Promise<Ending>((done) => (end = done));
  const studio = new Studio(isDataset ? realpathSync(given) : given, sandbox, screen, end);
  studio.askForTrust = async (error) =>
    (await import('./screens/trust.js')).askForTrust(studio, error);
  studio.push(isDataset ? <Home /> : <Welcome />);

  const keyboard = new Keyboard((key) => studio.press(key));
  // A signal or a closed terminal acts as Ctrl-C does, so what was typed before it is saved.
  const interrupt = () => {
    keyboard.flush();
    studio.press({ name: 'ctrl-c' });
  };
  // A second signal exits at once.
  process.on('exit', () => {
    screen.close();
    studio.close();
  });
  process.stdin.on('error', interrupt).on('end', interrupt);
  signal.addEventListener('abort', interrupt);
  screen.open();
  // In debug mode Ink writes each whole frame at once, which is what the screen wants. The rows
  // are fitted already, so its line-by-line output serves, at a fifth of its cell grid's cost.
  const stdout = screen as unknown as NodeJS.WriteStream;
  const ink = render(<App studio={studio} />, {
    stdout,
    debug: true,
    isScreenReaderEnabled: true,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  studio.redraw = () => ink.rerender(<App studio={studio} />);
  process.stdout.on('resize', () => {
    screen.forget();
    screen.emit('resize');
    studio.redraw();
  });
  // While the studio was stopped, the shell put the terminal back in line mode.
  process.on('SIGCONT', () => {
    if (screen.isOpen) studio.suspend(() => undefined);
  });
  process.stdin.setEncoding('utf8').on('data', (input: string) => keyboard.receive(input));

  studio.user = findUserName(as, isDataset ? given : undefined);
  studio.redraw();
  if (isDataset) void studio.refresh();
  then?.(studio);
  try {
    return await ended;
  } finally {
    studio.redraw = () => undefined;
    screen.close();
    ink.unmount();
    process.stdin.pause();
    studio.close();
  }
}
