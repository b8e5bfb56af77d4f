// Ink draws wherever the cursor stands. The studio gives it the terminal's alternate screen, so that
// the user's shell history is still there afterwards.

const modes = [
  { on: '?1049h', off: '?1049l' }, // The alternate screen.
  { on: '?2004h', off: '?2004l' }, // Markers around pasted text.
  { on: '?25l', off: '?25h' }, // A hidden cursor.
  { on: '?7l', off: '?7h' }, // No wrapping, in case the terminal draws an emoji wider than expected.
];

export const clearScreen = '\x1b[H\x1b[J';

/**
 * The terminal as Ink sees it. When a window shrinks below Ink's last frame, Ink erases the user's
 * scrollback. The studio fits its frames to the window itself, so Ink is not told the height.
 */
export const inkOutput = new Proxy(process.stdout, {
  get: (stdout, key): unknown => (key === 'rows' ? Infinity : Reflect.get(stdout, key)),
});

let isFullScreen = false;

export function enterFullScreen(): void {
  isFullScreen = true;
  process.stdin.setRawMode(true);
  process.stdout.write(modes.map(({ on }) => `\x1b[${on}`).join('') + clearScreen);
}

export function leaveFullScreen(): void {
  if (!isFullScreen) return;
  isFullScreen = false;
  process.stdout.write(modes.map(({ off }) => `\x1b[${off}`).join(''));
  process.stdin.setRawMode(false);
}

/** Gives the terminal back as it was while `run` runs. */
export function withNormalScreen(run: () => void): void {
  leaveFullScreen();
  try {
    run();
  } finally {
    enterFullScreen();
    // The screen is now blank, and a resize is what makes the studio draw all of it again.
    process.stdout.emit('resize');
  }
}
