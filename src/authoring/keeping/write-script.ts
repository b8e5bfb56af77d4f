// Turns an episode's calls into the commands.sh of a scripted run. It takes the steps again in a
// sandbox, because an edit can be written as a command only once the file before it is known.

import { posix } from 'node:path';
import { parse } from 'unbash';
import type { Workbench } from '../../agents/external.js';
import { toEditCommand } from '../../code/edit-commands.js';
import { markPattern, splitScript, type CommandMark } from '../../dataset/pair/scripted-run.js';
import { ToolError } from '../../models/tools.js';
import { isUnder } from '../../platform/paths.js';
import { clip, collapseWhitespace, findFreeName, quoteWord } from '../../platform/text.js';
import { splitCommands } from '../../trajectory/shell/parse.js';
import type { ToolCall } from '../../trajectory/trajectory.js';
import { listToolEdits } from './tool-edits.js';

/** A call that ran a command or wrote files, without its output. */
interface ScriptCall extends Pick<ToolCall, 'arguments' | 'command' | 'cwd' | 'wrote'> {
  wasStopped: boolean;
}

export const listScriptCalls = (calls: ToolCall[]): ScriptCall[] =>
  calls
    .filter(({ command, wrote }) => command ?? wrote)
    .map(({ arguments: args, command, cwd, wrote, exitCode, output }) => ({
      ...{ arguments: args, command, cwd, wrote },
      wasStopped: exitCode !== 0 && /command (was )?(stopped|aborted|timed out)/i.test(output),
    }));

interface ScriptSource {
  calls: ScriptCall[];
  /** Whether the harness starts each command in the workspace, unless the call names a folder. */
  resetsFolder: boolean;
  /** The workspace's path during the episode. */
  workspace: string;
  /** The changed text files as the episode left them. A deleted file has null. */
  results: Map<string, string | null>;
  /** Finds a line of code that the script may not hold. */
  findCode: (text: string) => string | undefined;
}

/** A command that the episode's harness had to stop gets this long when it is replayed. */
const stoppedSeconds = 5;

export class ScriptWriter {
  readonly lines: string[] = [];
  /** What the script does otherwise than the episode. */
  readonly notes: string[] = [];
  private readonly root: string;

  constructor(
    private readonly bench: Workbench,
    private readonly source: ScriptSource,
    private readonly limits: { seconds: number; signal: AbortSignal },
  ) {
    this.root = bench.cwd;
  }

  async addCalls(): Promise<void> {
    for (const call of this.source.calls) {
      if (call.command !== undefined) await this.addCommandCall(call, call.command);
      for (const { path, movedTo = path, apply } of listToolEdits(call)) {
        const [from, to] = [this.locate(path), this.locate(movedTo)];
        const before = await this.read(from);
        const edited = apply(before ?? '');
        const after = edited === undefined ? this.findResult(to) : edited;
        if (to !== from) {
          const [file, folder, target] = [from, posix.dirname(to), to].map((each) =>
            this.name(each),
          );
          await this.run(`mkdir -p ${folder ?? ''} && mv ${file ?? ''} ${target ?? ''}`, 'edit');
        }
        if (after !== undefined) await this.addEdit(to, before, after);
      }
    }
  }

  /** Adds an edit for each file that the steps have not left as the episode did. */
  async addMissingEdits(paths: string[]): Promise<void> {
    for (const path of paths) {
      const file = posix.join(this.root, path);
      const [before, after = null] = [await this.read(file), this.source.results.get(path)];
      if (before === after) continue;
      await this.addEdit(file, before, after);
      this.notes.push(`Its steps do not give ${path} as the episode left it, so a last edit does.`);
    }
  }

  private async addCommandCall(call: ScriptCall, typed: string): Promise<void> {
    const { resetsFolder, workspace, findCode } = this.source;
    const folder = call.cwd ?? (resetsFolder ? '.' : undefined);
    if (folder !== undefined && this.locate(folder) !== this.bench.cwd) {
      await this.run(`cd ${this.name(this.locate(folder))}`);
    }
    // On the host each workspace has a path of its own.
    const text =
      workspace === this.root ? typed : typed.replaceAll(workspace, () => this.name(this.root));
    const command = toReplayable(call, text.trim());
    for (const { text: statement } of splitScript(command)) {
      if (findCode(statement)) await this.addEffectOf(statement);
      else await this.run(statement);
    }
  }

  /** Keeps what a command does to the episode's files, without the command's own text. */
  private async addEffectOf(command: string): Promise<void> {
    const files = [...this.source.results.keys()].map((path) => posix.join(this.root, path));
    const readAll = () => Promise.all(files.map((file) => this.read(file)));
    const { cwd } = this.bench;
    const before = await readAll();
    await this.execute(command);
    this.bench.cwd = cwd;
    const after = await readAll();
    for (const [index, file] of files.entries()) {
      this.add(formatEdit(this.name(file, false), before[index], after[index]), 'edit');
    }
    const start = clip(collapseWhitespace(command), 40);
    this.notes.push(`\`${start}\` quotes the package's code, so only its changes are kept.`);
  }

  private async addEdit(file: string, before: string | null, after: string | null): Promise<void> {
    const command = formatEdit(this.name(file, false), before, after);
    if (command) await this.run(command, 'edit');
  }

  private async run(command: string, mark?: CommandMark): Promise<void> {
    const hasSucceeded = await this.execute(toStatements(command));
    this.add(command, mark ?? (hasSucceeded ? undefined : 'fails'));
  }

  /** Only exported variables outlast a command here, whereas the script has one shell for all. */
  private async execute(command: string): Promise<boolean> {
    const { seconds, signal } = this.limits;
    const { exitCode } = await this.bench.run(`set -a\n${command}`, seconds, signal);
    signal.throwIfAborted();
    return exitCode === 0;
  }

  private add(command: string, mark?: CommandMark): void {
    if (command) this.lines.push(`${mark ? `# paranoia: ${mark}\n` : ''}${toStatements(command)}`);
  }

  private read(file: string): Promise<string | null> {
    return this.bench.read(file).catch((error: unknown) => {
      if (error instanceof ToolError) return null;
      throw error;
    });
  }

  private findResult(file: string): string | null | undefined {
    return this.source.results.get(posix.relative(this.root, file));
  }

  /** Gives the absolute path in this sandbox for a path of the episode. */
  private locate(path: string): string {
    const { workspace } = this.source;
    const isInside = isUnder(workspace, path);
    return posix.resolve(this.root, isInside ? posix.relative(workspace, path) : path);
  }

  /** Names a path from the current folder, so that the script works wherever the workspace lies. */
  private name(file: string, quotes = true): string {
    const path = isUnder(this.root, file) ? posix.relative(this.bench.cwd, file) || '.' : file;
    const operand = path.replace(/^-/, './-');
    return quotes ? quoteWord(operand) : operand;
  }
}

/** Keeps a command from ending the script's shell, or from holding up the commands after it. */
function toReplayable({ arguments: args, wasStopped }: ScriptCall, text: string): string {
  const command = toStatements(text);
  if (args.run_in_background === true || args.is_background === true) {
    return `(\n${command}\n) >/dev/null 2>&1 &`;
  }
  if (wasStopped) return toStatements(`timeout ${stoppedSeconds} bash -c ${quoteWord(text)}`);
  const endsShell = splitCommands(command).some(({ layers: [words = []] }) =>
    /^(exit|exec|set -\w*e)\b/.test(words.join(' ')),
  );
  return endsShell ? `(\n${command}\n)` : command;
}

/**
 * Quotes a command that could not stand in a script as it is: one that is unfinished, and so would
 * swallow the next, or that holds a control character or looks like a mark.
 */
function toStatements(command: string): string {
  const followed = `${command}\n:`;
  const isWhole = !parse(followed).errors?.length && splitScript(followed).at(-1)?.text === ':';
  if (isWhole && command.search(markPattern) < 0 && !/(?![\t\n])\p{Cc}/u.test(command))
    return command;
  const escaped = command.replace(/[\\'\p{Cc}]/gu, (character) => {
    const hex = Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
    return character === '\n' ? '\\n' : hex;
  });
  return `bash -c $'${escaped}'`;
}

/** Gives a command that turns one text of a file into another, or '' if they are the same. */
function formatEdit(path: string, before?: string | null, after?: string | null): string {
  if (before === after) return '';
  if (typeof after !== 'string') return toEditCommand(path);
  const file = quoteWord(path);
  const lacksBreak = (text: string) => /[^\n]$/.test(text);
  const cutBreak = lacksBreak(after) ? ` && sed -i -z 's/\\n$//' ${file}` : '';
  if (before) {
    const addBreak = lacksBreak(before) ? `echo >> ${file} && ` : '';
    return addBreak + toEditCommand(path, before, after) + cutBreak;
  }
  const folder = posix.dirname(path);
  const makeFolder = /^(\.|\/tmp)$/.test(folder) ? '' : `mkdir -p ${quoteWord(folder)} && `;
  const end = findFreeName('END', (name) => after.includes(name));
  return `${makeFolder}cat > ${file} <<'${end}'${cutBreak}\n${after}${cutBreak && '\n'}${end}`;
}
