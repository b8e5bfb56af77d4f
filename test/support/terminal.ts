import { openTerminal } from '../../scripts/terminal.js';
import { needs } from './needs.js';

/** Opens the studio for the length of a test. `keys` presses keys, then waits for what should follow. */
export async function studio(context, cwd, { args = [], ...options } = {}) {
  await needs(context, 'tmux');
  const terminal = await openTerminal([...args, '--sandbox', 'host'], { cwd, ...options });
  context.onTestFinished(terminal.close);
  async function keys(names, wanted) {
    await terminal.press(names);
    return wanted && terminal.see(wanted);
  }
  async function enter(text, wanted) {
    await terminal.type(text);
    return keys('Enter', wanted);
  }
  return { ...terminal, keys, enter };
}
