import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { dirname } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openDataset, runEpisodes } from '../../src/index.js';

/** A player who speaks to the socket itself, which saves starting a process for each request. */
export function join(command, name) {
  async function ask(action, fields = {}) {
    const sent = request({ socketPath: `${dirname(command)}/socket`, method: 'POST' });
    const [response] = await once(
      sent.end(JSON.stringify({ action, name, ...fields })),
      'response',
    );
    return json(response);
  }
  const call = (tool, input) => ask('call', { tool, input });
  const reply = (words = 'Done.') => ask('reply', { text: words });
  /** Asks until there is a task, for an episode that is on its way back to the desk. */
  async function take() {
    for (;;) {
      const answer = await ask('next');
      if (answer.hasTask) return answer;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
  return { ask, call, reply, take, run: (line) => call('run', { command: line }) };
}

/** Starts a run in this process, and waits until its desk is open. */
export async function openDesk(root, options = {}) {
  const controller = new AbortController();
  const notices = [];
  let done;
  const { command } = await new Promise((onDesk, reject) => {
    done = runEpisodes(openDataset(root), {
      ...{ agents: ['model'], name: 'r', sandbox: 'bwrap', ...options },
      ...{ signal: controller.signal, onDesk, onNotice: (notice) => notices.push(notice) },
    });
    done.catch(reject);
  });
  const stop = () => (controller.abort(), done.catch(() => undefined));
  onTestFinished(stop);
  return { command, done, notices, stop, as: (name) => join(command, name) };
}

/** Runs the real `taskdesk` command. */
export async function taskdesk(command, args, input = '') {
  const env = { PATH: process.env.PATH };
  const child = spawn(process.execPath, [command, ...args], { env });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, status };
}
