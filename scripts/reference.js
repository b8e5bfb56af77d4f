// Writes docs/reference.md from the program's own definitions. A test fails when they differ.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const code = (text) => `\`${text}\``;
const cell = (text) => text.replaceAll('|', '\\|').replace(/\s+/g, ' ');
const prose = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found[1] ? found : `\\${found}`));

const table = (heading, rows) =>
  rows.length === 0
    ? []
    : [
        [heading, ['---', '---'], ...rows]
          .map((row) => `| ${row.map(cell).join(' | ')} |`)
          .join('\n'),
      ];

/** A command and all those under it, hidden ones too, in the order of their definition. */
export const commandsOf = (command) => [command, ...command.commands.flatMap(commandsOf)];

/** The words that are typed to reach a command, such as `paranoia mine import`. */
export const nameOf = (command) =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

/** What a command's help prints after its flags. */
function afterword(command) {
  let text = '';
  command.emit('afterHelp', { error: false, command, write: (more) => (text += more) });
  return text.trim() ? [`\`\`\`text\n${text.replace(/^\n+/, '').trimEnd()}\n\`\`\``] : [];
}

function section(command) {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [
      code(argument.name()),
      prose(help.argumentDescription(argument)),
    ]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [
        code(option.flags),
        prose(`${help.optionDescription(option)}${option.mandatory ? ' (required)' : ''}`),
      ]),
  ];
  const children = command.commands.map((child) => [
    `[${code(child.name())}](#${nameOf(child).replaceAll(' ', '-')})`,
    prose(help.subcommandDescription(child)),
  ]);
  return [
    `${command.parent?.parent ? '###' : '##'} ${nameOf(command)}`,
    prose(command.description()),
    `    ${help.commandUsage(command)}`,
    ...table(['argument or flag', 'meaning'], rows),
    ...table(['command', 'does'], children),
    ...afterword(command),
  ];
}

export const reference = (program) =>
  [
    '# Command reference',
    '`node scripts/reference.js` generates this page from the program. The flags of `paranoia` itself, and `--help`,\n' +
      'work with every command. [Commands](commands.md) has the JSON, exit statuses and variables.',
    ...commandsOf(program).flatMap(section),
  ].join('\n\n') + '\n';

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { build } = await import('esbuild');
  const { root } = await import('./fingerprint.js');
  // The built command parses its arguments as it loads, so the definitions are bundled apart.
  // They go in dist/, from where the program finds its package.json.
  const outfile = join(root, 'dist/definitions.js');
  await build({
    entryPoints: [join(root, 'src/cli/program.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    external: ['../../tui/*'],
    logLevel: 'warning',
  });
  const { createProgram } = await import(outfile).finally(() => rmSync(outfile));
  writeFileSync(join(root, 'docs/reference.md'), reference(createProgram()));
}
