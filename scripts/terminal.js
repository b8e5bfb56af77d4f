import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { root } from './fingerprint.js';

/** Runs the built command in a real pseudo-terminal, on a tmux server of its own, for tests and pictures. */
export async function openTerminal(
  args,
  { cwd, width = 80, height = 24, env = {}, program = join(root, 'dist/paranoia.cjs') },
) {
  const folder = mkdtempSync(join(tmpdir(), 'tmux-'));
  const environment = {
    ...process.env,
    NO_COLOR: undefined,
    TMUX: undefined,
    LANG: 'C.UTF-8',
    ...env,
  };
  const tmux = async (...words) => {
    const base = ['-u', '-f', '/dev/null', '-S', join(folder, 's')];
    return (await promisify(execFile)('tmux', [...base, ...words], { env: environment })).stdout;
  };
  const resize = (x, y) => tmux('resize-window', '-x', `${x}`, '-y', `${y}`);
  // The shell stays, so that the exit status and the restored terminal can be seen.
  const script = '"$@"; echo "exit status $?"; stty -a; exec sleep 600';
  const command = ['sh', '-c', script, 'sh', process.execPath, program, ...args];
  const session = ['new', '-d', '-x', `${width}`, '-y', `${height}`, '-c', cwd, ...command];
  const settings = 'start ; set -g status off ; set -s escape-time 0 ;'.split(' ');
  await tmux(...settings, ...session);

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  async function see(wanted) {
    for (const deadline = Date.now() + 60_000; ; await sleep(40)) {
      const text = await screen();
      const isThere = typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
      if (isThere && !text.includes('esc cancels')) return text;
      if (Date.now() > deadline) throw new Error(`${wanted} never showed:\n${text}`);
    }
  }
  return {
    tmux,
    screen,
    see,
    resize,
    /** Presses keys, given by tmux's names and separated by spaces. */
    press: (keys) => tmux('send-keys', ...keys.split(' ')),
    type: (text) => tmux('send-keys', '-l', '--', text),
    async paste(text) {
      await tmux('set-buffer', '--', text);
      await tmux('paste-buffer', '-p');
    },
    async close() {
      await tmux('kill-server').catch(() => undefined);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
