// The reference of commands and flags, from the program's own definitions.
import { code, page, prose, table } from './markdown.js';

/** A command and all those under it, hidden ones too, in the order of their definition. */
export const listCommands = (command) => [command, ...command.commands.flatMap(listCommands)];

/** The words that are typed to reach a command, such as `paranoia mine import`. */
export const getFullName = (command) =>
  command.parent ? `${getFullName(command.parent)} ${command.name()}` : command.name();

/** What a command's help prints after its flags. */
function readTextAfterHelp(command) {
  let text = '';
  command.emit('afterHelp', { error: false, command, write: (more) => (text += more) });
  return text.trim() ? [`\`\`\`text\n${text.replace(/^\n+/, '').trimEnd()}\n\`\`\``] : [];
}

function describeCommand(command) {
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
    `[${code(child.name())}](#${getFullName(child).replaceAll(' ', '-')})`,
    prose(help.subcommandDescription(child)),
  ]);
  return [
    `${command.parent?.parent ? '###' : '##'} ${getFullName(command)}`,
    prose(command.description()),
    `    ${help.commandUsage(command)}`,
    ...table(['argument or flag', 'meaning'], rows),
    ...table(['command', 'does'], children),
    ...readTextAfterHelp(command),
  ];
}

export const formatCommandsPage = (program) =>
  page([
    '# Command reference',
    '`npm run reference` generates this page. The flags of `paranoia` itself work with every command.\n' +
      '[Scripting](../scripting.md) has the JSON, the exit statuses and the variables.',
    ...listCommands(program).flatMap(describeCommand),
  ]);
