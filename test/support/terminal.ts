import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { openTerminal } from '../../scripts/terminal.js';
import { shellQuote } from '../../src/sandbox/commands.js';
import { needs } from './needs.js';

/**
 * Connects one tmux client in control mode. The client takes every command and reports each write to
 * the pane, so that neither a key nor a wait has to start a process.
 */
function connect(socket) {
  const client = spawn('tmux', ['-u', '-S', socket, '-C', 'attach'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const pane = Object.assign(new EventEmitter(), { writes: 0, isMidFrame: false });
  const waiting = [];
  let reply;
  let tail = '';
  createInterface({ input: client.stdout }).on('line', (line) => {
    if (reply && /^%(end|error) \d+ \d+ 1$/.test(line)) {
      const { resolve, reject } = waiting.shift();
      if (line.startsWith('%end')) resolve(reply.join(''));
      else reject(new Error(`tmux: ${reply.join('')}`));
      reply = undefined;
    } else if (reply) reply.push(`${line}\n`);
    else if (/^%begin \d+ \d+ 1$/.test(line)) reply = [];
    else if (line.startsWith('%output ')) {
      // Ink puts each frame between the two marks of synchronised output, and tmux may split a mark
      // between two lines.
      const output = tail + line.replace(/^%output \S+ /, '');
      tail = output.slice(-6);
      const mark = [...output.matchAll(/\[\?2026([hl])/g)].at(-1);
      if (mark) pane.isMidFrame = mark[1] === 'h';
      pane.writes++;
      pane.emit('write');
    }
  });
  const tmux = (...words) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      client.stdin.write(`${words.map(shellQuote).join(' ')}\n`);
    });
  return { tmux, pane };
}

/** Opens the studio for the length of a test. `keys` presses keys, then waits for what should follow. */
export async function startStudio(
  context,
  cwd,
  { args = [], env = {}, sandbox = 'host', ...size } = {},
) {
  await needs(context, 'tmux', sandbox);
  const terminal = await openTerminal([...args, '--sandbox', sandbox], {
    cwd,
    // Extra certificates slow each start of Node.
    env: { NODE_EXTRA_CA_CERTS: undefined, ...env },
    ...size,
  });
  context.onTestFinished(terminal.close);
  const { tmux, pane } = connect((await terminal.tmux('display', '-p', '#{socket_path}')).trim());

  async function see(wanted) {
    const signal = AbortSignal.timeout(60_000);
    for (;;) {
      const { writes } = pane;
      const text = await tmux('capture-pane', '-p');
      const isStill = pane.writes === writes;
      const isThere = typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
      if (isThere && isStill && !pane.isMidFrame && !text.includes('esc cancels')) return text;
      if (signal.aborted) throw new Error(`${wanted} never showed:\n${text}`);
      if (pane.writes === writes) await once(pane, 'write', { signal }).catch(() => undefined);
    }
  }
  const type = (text) => tmux('send-keys', '-l', '--', text);
  async function keys(names, wanted) {
    await tmux('send-keys', ...names.split(' '));
    return wanted && see(wanted);
  }
  async function enter(text, wanted) {
    await type(text);
    return keys('Enter', wanted);
  }
  const { screen, paste, resize, close } = terminal;
  return { tmux, screen, paste, resize, close, see, type, keys, enter };
}
