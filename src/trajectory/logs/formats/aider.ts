import { createCall } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';
import {
  hashHistory,
  toKeyedSession,
  type LoggedStep,
  type LogReader,
  type Session,
} from '../reader.js';
import { said } from './harness-text.js';

const heading = /^# aider chat started at \d{4}-\d\d-\d\d/;
const [searchLine, replaceLine] = [/^<{5,9} SEARCH/, /^>{5,9} REPLACE/];

interface Passage {
  voice: 'user' | 'aider' | 'model';
  lines: string[];
}

/**
 * Aider ends its own lines and the user's with two spaces, which tells them from the model's
 * headings and quotations. Where an editor has trimmed those, only edit blocks are known to be the model's.
 */
function passagesOf(lines: string[]): Passage[] {
  const isPadded = lines.some((line) => /^(?:>|####) /.test(line) && line.endsWith('  '));
  const passages: Passage[] = [];
  let isInEdit = false;
  for (const line of lines) {
    if (searchLine.test(line)) isInEdit = true;
    else if (replaceLine.test(line)) isInEdit = false;
    const isMarked = isPadded ? line.endsWith('  ') : !isInEdit;
    const mark = isMarked ? /^(?:>|####)(?: |$)/.exec(line)?.[0] : undefined;
    const voice = !mark ? 'model' : mark.startsWith('>') ? 'aider' : 'user';
    const text = mark ? line.slice(mark.length).trimEnd() : line;
    const last = passages.at(-1);
    if (last?.voice === voice) last.lines.push(text);
    else passages.push({ voice, lines: [text] });
  }
  return passages;
}

/** Each block is an attempt on the file last named. It has written nothing until Aider says so. */
function editsIn(lines: string[]): ToolCall[] {
  const calls: ToolCall[] = [];
  let [path, start] = ['', -1];
  for (const [at, line] of lines.entries()) {
    if (searchLine.test(line)) {
      start = at;
      const name = lines[at - (lines[at - 1]?.startsWith('```') ? 2 : 1)]?.trim() ?? '';
      if (name && !name.startsWith('```') && !replaceLine.test(name))
        path = name.replace(/^[#*` ]{1,9}|[*`:]{1,9}$/g, '');
    } else if (start >= 0 && replaceLine.test(line)) {
      const block = lines.slice(start, at + 1).join('\n');
      calls.push({ ...createCall('', 'edit', { path, block }), wrote: undefined });
      start = -1;
    }
  }
  return calls;
}

/** Takes from one of Aider's lines what became of the reply before it. */
function confirm({ calls }: LoggedStep, line: string): void {
  const command = /^Running (.+)/.exec(line)?.[1];
  if (command) calls.push(createCall('', 'shell', { command }));
  const path = /^Applied edit to (.+)/.exec(line)?.[1];
  if (!path) return;
  const edits = calls.filter((call) => call.arguments.path === path);
  for (const edit of edits) Object.assign(edit, { wrote: [path], output: line });
  // The whole-file and unified-diff formats have no blocks.
  if (!edits.length) calls.push({ ...createCall('', 'edit', { path }), output: line });
}

function sessionOf([start = '', ...lines]: string[]): Session {
  const steps: LoggedStep[] = [];
  let [reply, asked]: [LoggedStep?, string?] = [];
  for (const passage of passagesOf(lines)) {
    const text = passage.lines.join('\n').trim();
    if (!text) continue;
    if (passage.voice === 'model') {
      reply = { source: 'agent', message: text, calls: editsIn(passage.lines) };
      steps.push(reply);
      asked = undefined;
    } else if (passage.voice === 'aider') {
      if (reply) for (const line of passage.lines) confirm(reply, line);
      steps.push(said('system', text));
    } else {
      reply = undefined;
      const prompt = text.replace(/^\/(?:ask|code|architect|context)\s+/, '');
      if (/^(?:\/[a-z-]+(?:\s|$)|!|<blank>$)/.test(prompt)) steps.push(said('system', text));
      // What follows `/ask` is written down once more as it is sent.
      else if (prompt !== asked) steps.push(said('user', (asked = prompt)));
    }
  }
  return toKeyedSession(steps, hashHistory(steps, start));
}

export const aider: LogReader = {
  format: 'aider',
  recognises: ({ opening }) => heading.test(opening.trimStart()),
  *read(log) {
    let run: string[] = [];
    for (const line of log.lines()) {
      if (heading.test(line)) {
        yield sessionOf(run);
        run = [];
      }
      run.push(line);
    }
    yield sessionOf(run);
  },
};
