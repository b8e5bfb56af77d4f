// The reference of the library, from the sections of src/index.ts and each export's doc comment.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { root } from '../fingerprint.js';
import { code, page, prose, table } from './markdown.js';

function parse(module) {
  const path = join(root, 'src', module.replace(/\.js$/, '.ts'));
  return ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);
}

function readFirstSentence(source, name) {
  const declaration = source.statements.find((statement) =>
    (statement.declarationList?.declarations ?? [statement]).some(
      (each) => each.name?.text === name,
    ),
  );
  const comment = ts.getTextOfJSDocComment(declaration?.jsDoc?.at(-1).comment);
  if (!comment) throw new Error(`${name} in ${source.fileName} needs a doc comment.`);
  return comment.split(/(?<=\.)\s/)[0];
}

/** A line comment in src/index.ts begins a section. */
function readSections() {
  const index = parse('index.js');
  const sections = [];
  for (const statement of index.statements) {
    const [, title] = /^\/\/ (.*)\nexport/m.exec(statement.getFullText()) ?? [];
    if (title) sections.push({ title, rows: [], types: [] });
    const { rows, types } = sections.at(-1);
    const source = parse(statement.moduleSpecifier.text);
    for (const { name, isTypeOnly } of statement.exportClause.elements) {
      if (statement.isTypeOnly || isTypeOnly) types.push(code(name.text));
      else rows.push([code(name.text), prose(readFirstSentence(source, name.text))]);
    }
  }
  return sections;
}

export const formatLibraryPage = () =>
  page([
    '# Library reference',
    "`npm run reference` generates this page. The package's declarations give each signature, and\n" +
      '[Scripting](../scripting.md#the-library) has an example.',
    ...readSections().flatMap(({ title, rows, types }) => [
      `## ${title}`,
      ...table(['export', 'what it does'], rows),
      `Types: ${types.join(', ')}.`,
    ]),
  ]);
