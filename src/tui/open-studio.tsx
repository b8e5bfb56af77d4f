import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { render } from 'ink';
import { whoAmI } from '../authoring/identity.js';
import { linkReaches } from '../dataset/links.js';
import { findUpward } from '../dataset/locations.js';
import { requireConsent } from '../dataset/trust.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { App } from './app.js';
import { Home } from './screens/home.js';
import { Welcome } from './screens/welcome.js';
import { Studio, type Ending } from './studio.js';
import { listenForKeys } from './terminal/keyboard.js';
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
  if (isDataset) requireConsent(linkReaches(realpathSync(given)));
  const screen = new Screen();
  let end: (how: Ending) => void = () => undefined;
  const ended = new Promise<Ending>((done) => (end = done));
  const studio = new Studio(isDataset ? realpathSync(given) : given, sandbox, screen, end);
  studio.askForTrust = async (error) =>
    (await import('./screens/trust.js')).askForTrust(studio, error);
  studio.push(isDataset ? <Home /> : <Welcome />);

  process.on('exit', () => screen.close());
  // A closed terminal fails each read and write, and there is then nothing left to restore.
  process.stdin.on('error', () => end('interrupted')).on('end', () => end('interrupted'));
  signal.addEventListener('abort', () => end('interrupted'));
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
  listenForKeys((key) => studio.press(key));

  studio.user = whoAmI(as, isDataset ? given : undefined);
  studio.redraw();
  if (isDataset) void studio.refresh();
  then?.(studio);
  try {
    return await ended;
  } finally {
    studio.redraw = () => undefined;
    studio.close();
    screen.close();
    ink.unmount();
    process.stdin.pause();
  }
}
