// `taskdesk shell` gives a person a prompt. Each line goes to the desk as a command, and a file that
// they edit in their own editor goes there as one read and one write.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { DeskAnswer, DeskRequest } from '../../desk/protocol.js';
import { showControlCharacters } from '../../platform/text.js';
import { askDesk, printAnswer } from './connection.js';

const help = `Type bash commands. They have no terminal, so pagers and prompts do not work. Ctrl-C stops one.
  :edit FILE   open a file in your own editor
  :task        show the task again
  :reply       finish the task, with a reply to whoever set it
  :next        take the next task
  :leave       give the task back unfinished
  :quit        close this prompt, and keep the task for a while`;

/** While someone types or edits, the desk is told this often that they are still there. */
const presenceMs = 20_000;

const say = (text: string) => printAnswer({ text });

/** Asks this machine's bash, which only parses the text, whether a quote, loop or heredoc is open. */
function isUnfinished(command: string): boolean {
  const env = { PATH: process.env.PATH };
  const { output } = spawnSync('bash', ['--norc', '-n'], { input: command, env });
  return (
    command.endsWith('\\') || /unexpected (EOF|end of file)|by end-of-file/.test(String(output))
  );
}

class Shell {
  private readonly readline = createInterface({
    input: process.stdin,
    output: process.stdout,
    historySize: 1000,
  });
  private readonly lines = this.readline[Symbol.asyncIterator]();
  private isInterrupted = false;
  private isAtPrompt = false;
  private isClosed = false;
  /** How many lines were pasted or typed ahead. They need no prompt. */
  private linesAhead = 0;
  private lastSeen = Date.now();
  private hasTask = false;
  private cwd = '';

  constructor(private readonly name: string) {
    this.readline.on('line', () => this.linesAhead++);
    this.readline.on('close', () => (this.isClosed = true));
    this.readline.on('SIGINT', () => {
      this.stop();
      if (!this.isAtPrompt) return;
      // This empties the line and hands it in, so that the wait for it ends.
      this.readline.write(null, { ctrl: true, name: 'e' });
      this.readline.write(null, { ctrl: true, name: 'u' });
      this.readline.write('\n');
    });
    // Ctrl-C in an editor reaches this process too.
    process.on('SIGINT', () => this.stop());
    process.stdin.on('keypress', () => this.showPresence());
  }

  async run(): Promise<void> {
    say(`${help}\n`);
    await this.send({ action: 'next', name: this.name });
    if (this.hasTask) await this.obeyLines();
    else process.exitCode = 1;
    this.readline.close();
  }

  private async obeyLines(): Promise<void> {
    for (;;) {
      this.isInterrupted = false;
      const line = await this.readLine(this.hasTask ? `${this.cwd}$ ` : '(:next or :quit) ');
      if (line === undefined || /^(:q|:quit|exit)$/.test(line.trim())) return;
      if (line.trim()) await this.obey(line);
    }
  }

  private async obey(line: string): Promise<void> {
    const { name } = this;
    const editorLine = /^\s*(?:n?vim?|nano|emacs|code) +([^\s;|&-][^\s;|&]*)\s*$/;
    const [, word, rest = ''] =
      /^:(\w+)\s*(.*)/.exec(line.trim().replace(editorLine, ':edit $1')) ?? [];
    if (word === 'next') await this.send({ action: 'next', name });
    else if (!this.hasTask) say('You have no task.');
    else if (word === undefined) await this.runCommand(line);
    else if (word === 'task') await this.send({ action: 'show', name });
    else if (word === 'leave') await this.send({ action: 'leave', name });
    else if (word === 'reply') await this.reply(rest);
    else if (word === 'edit' && rest) await this.edit(rest.replace(/^(['"])(.*)\1$/, '$2'));
    else say(help);
  }

  private async runCommand(firstLine: string): Promise<void> {
    let command = firstLine;
    while (isUnfinished(command)) {
      const line = await this.readLine('> ');
      if (line === undefined || this.isInterrupted) return;
      command += `\n${line}`;
    }
    const input = { command, seconds: 86_400 };
    const request = { action: 'call', name: this.name, tool: 'run', input } as const;
    const { exitCode } = await this.send(request);
    if (exitCode) say(`[exit status ${exitCode}]`);
  }

  private async reply(given: string): Promise<void> {
    const lines = given ? [given] : [];
    if (!given)
      say('Type your reply, and end it with a line that holds only a dot. Ctrl-C cancels.');
    while (!given) {
      const line = await this.readLine('reply> ');
      if (line === undefined || this.isInterrupted) {
        say('Nothing was sent.');
        return;
      }
      if (line.trim() === '.') break;
      lines.push(line);
    }
    await this.send({ action: 'reply', name: this.name, text: lines.join('\n') });
  }

  private async edit(path: string): Promise<void> {
    const call = { action: 'call', name: this.name } as const;
    const read = await askDesk({ ...call, tool: 'read', input: { path, whole: true } });
    if (read.isError && !read.text.endsWith('No such file or directory')) {
      this.show(read);
      return;
    }
    const before = read.isError ? '' : read.text;
    if (before.includes('\uFFFD')) {
      say('That file is not UTF-8. Use a command.');
      return;
    }

    const folder = mkdtempSync(join(tmpdir(), 'taskdesk-edit-'));
    const copy = join(folder, basename(path));
    writeFileSync(copy, before);
    const status = await this.openEditor(copy);
    const content = readFileSync(copy, 'utf8');
    if (content === before) {
      say(status === 127 ? 'Name your editor in EDITOR, and start again.' : 'Nothing was changed.');
    } else if ((await this.send({ ...call, tool: 'write', input: { path, content } })).isError) {
      say(`Your version is kept in ${copy}.`);
      return;
    }
    rmSync(folder, { recursive: true });
  }

  private async openEditor(file: string): Promise<unknown> {
    const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
    const setRawMode = (isRaw: boolean) => process.stdin.isTTY && process.stdin.setRawMode(isRaw);
    if (!this.isClosed) this.readline.pause();
    setRawMode(false);
    const timer = setInterval(() => this.showPresence(), 1000);
    const child = spawn('/bin/sh', ['-c', `${editor} "$@"`, 'sh', file], { stdio: 'inherit' });
    const [status] = (await once(child, 'exit')) as unknown[];
    clearInterval(timer);
    setRawMode(true);
    if (!this.isClosed) this.readline.resume();
    return status;
  }

  /** Gives undefined at the end of the input. */
  private async readLine(prompt: string): Promise<string | undefined> {
    this.readline.setPrompt(showControlCharacters(prompt));
    if (!this.isClosed && !this.linesAhead) this.readline.prompt(true);
    this.isAtPrompt = true;
    const line = await this.lines.next();
    this.linesAhead--;
    this.isAtPrompt = false;
    return line.done ? undefined : line.value;
  }

  private async send(request: DeskRequest): Promise<DeskAnswer> {
    const answer = await askDesk(request);
    this.show(answer);
    return answer;
  }

  private show(answer: DeskAnswer): void {
    this.hasTask = answer.hasTask ?? this.hasTask;
    this.cwd = answer.cwd ?? this.cwd;
    printAnswer(answer);
  }

  private stop(): void {
    this.isInterrupted = true;
    if (!this.isAtPrompt) void askDesk({ action: 'stop', name: this.name });
  }

  private showPresence(): void {
    if (Date.now() - this.lastSeen < presenceMs) return;
    this.lastSeen = Date.now();
    void askDesk({ action: 'show', name: this.name });
  }
}

export const openShell = (name: string): Promise<void> => new Shell(name).run();
