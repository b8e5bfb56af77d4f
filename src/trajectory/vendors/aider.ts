// Reads `.aider.chat.history.md`. The user's lines start with `####`, Aider's own lines start with
// `>`, and every other line is the model's.

import { hashHistory, toKeyedSession, type LoggedSession, type LogReader } from '../logs/reader.js';
import { createBareCall, createCall } from '../tool-calls.js';
import { createStep, type Step, type ToolCall } from '../trajectory.js';

const sessionHeading = /^# aider chat started at \d{4}-\d\d-\d\d/;
const editStart = /^<{5,9} SEARCH/;
const editEnd = /^>{5,9} REPLACE/;

export const aiderReader: LogReader = {
  format: 'aider',
  canRead: ({ opening }) => sessionHeading.test(opening.trimStart()),
  *read(log) {
    let lines: string[] = [];
    for (const line of log.lines()) {
      if (sessionHeading.test(line)) {
        yield readSession(lines);
        lines = [];
      }
      lines.push(line);
    }
    yield readSession(lines);
  },
};

function readSession([heading = '', ...lines]: string[]): LoggedSession {
  const steps: Step[] = [];
  let reply: Step | undefined;
  let lastPrompt: string | undefined;
  for (const passage of splitPassages(lines)) {
    const text = passage.lines.join('\n').trim();
    if (!text) continue;
    if (passage.author === 'model') {
      reply = createStep('agent', text, findEdits(passage.lines));
      steps.push(reply);
      lastPrompt = undefined;
    } else if (passage.author === 'aider') {
      if (reply) for (const line of passage.lines) applyNotice(reply, line);
      steps.push(createStep('system', text));
    } else {
      reply = undefined;
      const prompt = text.replace(/^\/(?:ask|code|architect|context)\s+/, '');
      const isAiderCommand = /^(?:\/[a-z-]+(?:\s|$)|!|<blank>$)/.test(prompt);
      if (isAiderCommand) steps.push(createStep('system', text));
      else if (prompt !== lastPrompt) {
        // Aider logs the text after `/ask` a second time when it sends it, so a repeat is dropped.
        steps.push(createStep('user', prompt));
        lastPrompt = prompt;
      }
    }
  }
  return toKeyedSession(steps, hashHistory(steps, heading));
}

interface Passage {
  author: 'user' | 'aider' | 'model';
  lines: string[];
}

/**
 * Aider ends its own lines and the user's with two spaces, which distinguishes them from the
 * model's headings and quotations. If an editor has trimmed the spaces, every marked line outside
 * an edit block is taken to be Aider's or the user's.
 */
function splitPassages(lines: string[]): Passage[] {
  const isPadded = lines.some((line) => /^(?:>|####) /.test(line) && line.endsWith('  '));
  const passages: Passage[] = [];
  let isInEdit = false;
  for (const line of lines) {
    if (editStart.test(line)) isInEdit = true;
    else if (editEnd.test(line)) isInEdit = false;
    const canBeMarked = isPadded ? line.endsWith('  ') : !isInEdit;
    const mark = canBeMarked ? /^(?:>|####)(?: |$)/.exec(line)?.[0] : undefined;
    let author: Passage['author'] = 'model';
    if (mark) author = mark.startsWith('>') ? 'aider' : 'user';
    const text = mark ? line.slice(mark.length).trimEnd() : line;
    const last = passages.at(-1);
    if (last?.author === author) last.lines.push(text);
    else passages.push({ author, lines: [text] });
  }
  return passages;
}

/** Each block edits the file that was named last. It counts as a write once Aider says so. */
function findEdits(lines: string[]): ToolCall[] {
  const calls: ToolCall[] = [];
  let path = '';
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (editStart.test(line)) {
      start = index;
      const name = lines[index - (lines[index - 1]?.startsWith('```') ? 2 : 1)]?.trim() ?? '';
      if (name && !name.startsWith('```') && !editEnd.test(name)) {
        path = name.replace(/^[#*` ]{1,9}|[*`:]{1,9}$/g, '');
      }
    } else if (start !== undefined && editEnd.test(line)) {
      const block = lines.slice(start, index + 1).join('\n');
      calls.push(createBareCall('', 'edit', { path, block }));
      start = undefined;
    }
  }
  return calls;
}

/** Updates the calls of a reply from a line in which Aider says what it ran or applied. */
function applyNotice({ calls }: Step, line: string): void {
  const command = /^Running (.+)/.exec(line)?.[1];
  if (command) calls.push(createCall('', 'shell', { command }));
  const path = /^Applied edit to (.+)/.exec(line)?.[1];
  if (!path) return;
  const edits = calls.filter((call) => call.arguments.path === path);
  for (const edit of edits) Object.assign(edit, { wrote: [path], output: line });
  // Aider's whole-file and unified-diff formats have no edit blocks.
  if (!edits.length) calls.push({ ...createCall('', 'edit', { path }), output: line });
}
