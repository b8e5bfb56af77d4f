// Tasks that double a default value or a limit, where the project's tests allow it.
import { isDocument } from '../../../code/prose.js';
import { findTestFile, joinWithAnd, listMentioning, type ChoreFinder } from './chore.js';
import { isTunable, listDefaults } from './defaults.js';
import { countLines, listMatchingLines, requireLines, substitute } from './substitutions.js';

export const findDefaultChanges: ChoreFinder = async (project) =>
  (await listDefaults(project)).filter(isTunable).flatMap(({ file, name, owner, value, start }) => {
    // A number that is not round, such as 253, usually comes from a standard.
    if (!value.endsWith('0') && Math.log2(Number(value)) % 1 && value.length > 1) return [];
    const newValue = `${Number(value) * 2}`;
    const pattern = new RegExp(`(${start})${value}\\b`);
    const edits = listMentioning(project, pattern)
      .filter(([path]) => path === file || (owner && isDocument(path)))
      .filter(([, text]) => listMatchingLines(text, pattern).length === 1)
      .map(([path, text]) => substitute(path, text, { pattern, replacement: `$01${newValue}` }));
    const documents = joinWithAnd(edits.map(({ path }) => path).filter(isDocument));
    const what = owner ? `the default \`${name}\` of \`${owner}\`` : `\`${name}\``;
    const testFile = findTestFile(project, file, owner?.split('.')[0] ?? name);
    if (!testFile) return [];
    return {
      subject: `${owner ?? ''} ${name}`,
      instruction: `I'd like more headroom in ${what} in ${file}. Raise it to ${newValue}${documents && `, and update ${documents} to match`}.`,
      reply: `Raised ${what} from ${value} to ${newValue}.`,
      values: {
        file,
        name: owner?.split('.').at(-1) ?? name,
        ...(owner && { parameter: name }),
        oldValue: value,
        newValue,
      },
      edits,
      // The number may move into a constant or behind a switch, so any new use of it in the file counts.
      checks: edits.map(({ path, before }) => {
        const number = new RegExp(`\\b${newValue}\\b`);
        return requireLines(path, number, countLines(path, before, number) + 1);
      }),
      testFile,
    };
  });
