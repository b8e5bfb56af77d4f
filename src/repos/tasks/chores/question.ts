// Read-only tasks that ask one thing about the code, with an answer that a search finds.
import { posix } from 'node:path';
import { escapeRegExp, quoteWord } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';
import {
  getStem,
  listFunctions,
  listSources,
  sortBy,
  type Chore,
  type ChoreFinder,
} from './chore.js';
import { isTunable, listDefaults } from './defaults.js';
import { toPosix } from './substitutions.js';

export const findQuestions: ChoreFinder = async (project) => {
  const settings = (await listDefaults(project)).filter((each) =>
    each.owner ? !/(^|\.)_/.test(each.owner) : isTunable(each),
  );
  const defaults = sortBy(settings, (each) => Number(!isTunable(each)));
  const values = defaults.map(({ file, name, owner, value, start }): Chore => {
    const digits = value.replace(/\B(?=(\d{3})+$)/g, '[,_ ]?');
    const word = ['two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine'][
      Number(value) - 2
    ];
    return {
      subject: `${owner ?? ''} ${name}`,
      instruction: owner
        ? `What value does \`${owner}\` use for \`${name}\` when the caller gives none?`
        : `What is \`${name}\` set to in ${file}?`,
      reply: `\`${name}\` ${owner ? 'defaults to' : 'is'} ${value}, in ${file}.`,
      values: { file, name: owner ?? name, answer: value, subject: `\`${owner ?? name}\`` },
      commands: [`grep -E ${shellQuote(toPosix(new RegExp(start)))} ${quoteWord(file)}`],
      checks: [`require_reply '\\b(${digits}${word ? `|${word}` : ''})\\b'`],
    };
  });

  const functions = await listFunctions(project);
  const places = functions
    .filter(({ name }) => functions.filter((each) => each.name === name).length === 1)
    // The name must not give the file away, and there must be several to choose from.
    .filter(({ file, name }) => !name.toLowerCase().includes(getStem(file)))
    .filter(({ isPublic }) => isPublic && listSources(project).length > 1)
    .slice(0, 20)
    .map(({ file, name }): Chore => ({
      subject: name,
      instruction: `I want to read the code of \`${name}\`. Which file defines it?`,
      reply: `\`${name}\` is defined in ${file}.`,
      values: { file, name, answer: file, subject: `\`${name}\`` },
      commands: [`git grep -nwE ${shellQuote(`(def|func|function) ${name}`)}`],
      checks: [`require_reply ${shellQuote(escapeRegExp(posix.basename(file)))}`],
    }));
  return [...values, ...places];
};
