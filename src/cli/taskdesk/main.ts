// The `taskdesk` command, which players and outside judges run. It is built on its own, and neither
// its name nor anything that it holds or prints may hint at the experiment.

import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { Command } from 'commander';
import type { DeskAnswer } from '../../desk/protocol.js';
import { quoteWord } from '../../platform/text.js';
import { askDesk, printAnswer } from './connection.js';
import { openShell } from './shell.js';

const program: Command = new Command('taskdesk')
  .description('Take a task, work on it, and reply.')
  .option('--as <name>', 'your name (default: $TASKDESK_NAME)')
  .enablePositionalOptions()
  .addHelpText(
    'after',
    '\nNot every desk has run, write and edit: `tools` says what this one has.' +
      "\nLong text can come on stdin, as in: taskdesk --as ann write notes.txt <<'END'",
  );

/** `--as` may stand before the command or after it. */
const addCommand = (syntax: string, description: string): Command =>
  program.command(syntax).description(description).option('--as <name>', 'your name');

function getName(): string {
  const given = [...program.commands, program].map((each) => each.opts<{ as?: string }>().as);
  const name = given.find(Boolean) ?? process.env.TASKDESK_NAME;
  return name ?? program.error('Say who you are: put --as and your name right after `taskdesk`.');
}

function finish(answer: DeskAnswer): void {
  printAnswer(answer);
  process.exitCode = answer.isError ? 1 : (answer.exitCode ?? 0);
}

const callTool = async (tool: string, input: unknown) =>
  finish(await askDesk({ action: 'call', name: getName(), tool, input }));

/** Empty input is refused, since a forgotten argument would otherwise empty a file or end a task. */
async function readStdin(what: string): Promise<string> {
  getName();
  if (process.stdin.isTTY) process.stderr.write(`Type ${what}, and end it with Ctrl-D.\n`);
  const bytes = await buffer(process.stdin);
  if (!bytes.length) program.error(`Give ${what} as an argument, or on stdin.`);
  if (!isUtf8(bytes)) program.error('The input is not UTF-8 text.');
  return bytes.toString();
}

/** Matches a command that does nothing but read its input, such as `cat > notes.txt` or `python3 -`. */
const readsInput =
  /^(cat *>>? *\S+|tee( -a)? \S+|(python3?|node|ruby|perl|bash|sh|git apply)( -s?)?|patch( -p\d)?)$/;

/** One word is a line of shell, and several are a program with its arguments. */
async function readCommand(words: string[]): Promise<string> {
  if (!words.length || words.join(' ') === '-') return readStdin('the command');
  const command = (words.length > 1 ? words.map(quoteWord) : words).join(' ');
  if (!readsInput.test(command)) return command;
  const input = await readStdin(`the input of \`${command}\``);
  let end = 'END';
  while (input.includes(end)) end += '_';
  return `${command} <<'${end}'\n${input.replace(/\n$/, '')}\n${end}`;
}

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return program.error('The arguments must be a JSON object, such as \'{"path": "README.md"}\'.');
  }
}

addCommand(
  'next',
  'take a task, or show the one that you have; exits with 1 if there is none',
).action(async () => {
  const answer = await askDesk({ action: 'next', name: getName() });
  finish({ ...answer, exitCode: answer.hasTask ? 0 : 1 });
});
addCommand('run [command...]', 'run a bash command in the project, with no input or terminal')
  .option('--seconds <n>', 'its time limit (default: 600)', Number)
  .passThroughOptions()
  .action(async (words: string[], { seconds }: { seconds?: number }) =>
    callTool('run', { command: await readCommand(words), seconds }),
  );
addCommand('read <path>', 'print a file; `call read` can ask for a part of it').action(
  (path: string) => callTool('read', { path }),
);
addCommand('write <path> [text]', 'create or replace a file, with this text or with stdin')
  .allowUnknownOption()
  .action(async (path: string, text?: string) =>
    callTool('write', { path, content: text ?? (await readStdin('the text')) }),
  );
addCommand('edit <path> <old> <new>', 'replace a text that occurs exactly once in a file')
  .allowUnknownOption()
  .action((path: string, old_string: string, new_string: string) =>
    callTool('edit', { path, old_string, new_string }),
  );
addCommand(
  'reply [text...]',
  'finish the task with this reply, or with stdin; another request may follow',
)
  .action(async (words: string[]) => {
    const given = words.join(' ');
    const text = given && given !== '-' ? given : await readStdin('the reply');
    finish(
      await askDesk({ action: 'reply', name: getName(), text: text.replaceAll('\r\n', '\n') }),
    );
  })
  .showHelpAfterError('(Put -- before a reply that starts with a dash.)');
addCommand('leave', 'give the task back unfinished; you will not get it again').action(async () =>
  finish(await askDesk({ action: 'leave', name: getName() })),
);
addCommand('tools', "list this desk's tools, and their arguments").action(async () => {
  const answer = await askDesk({ action: 'tools' });
  const entries = answer.tools?.map(
    ({ name, description, parameters }) =>
      `${name}: ${description}\n  ${JSON.stringify(parameters)}`,
  );
  finish({ ...answer, text: entries?.join('\n') ?? answer.text });
});
addCommand('call <tool> [json]', 'use any tool, with its arguments as a JSON object').action(
  (tool: string, json = '{}') => callTool(tool, parseInput(json as string)),
);
addCommand('shell', 'work on tasks at a prompt').action(() => openShell(getName()));
addCommand('mcp', 'offer all this to an agent, as an MCP server on stdin and stdout')
  .option('--patience <seconds>', 'how long a call waits before it says to call `wait`', '45')
  .action(async ({ patience }: { patience: string }) => {
    if (!(Number(patience) > 0)) program.error('error: --patience needs a number above 0');
    const { serveMcp } = await import('./mcp.js');
    await serveMcp(getName(), Math.min(Number(patience), 86_400));
  });

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => undefined);
void program.parseAsync();
