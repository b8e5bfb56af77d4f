// Tasks that ask for a short script whose output the oracle can work out for itself.
import { posix } from 'node:path';
import { hasPath } from '../../../code/mentions.js';
import { isDocument } from '../../../code/prose.js';
import { groupBy, union } from '../../../platform/collections.js';
import { findFamily, type Family } from '../test-commands.js';
import { listOwnTexts, listSources, sortBy, type ChoreFinder } from './chore.js';

/** Each language's file, its runner, and a program that counts the lines of the files FOLDER/*EXTENSION. */
const programs: Record<Family, [file: string, runner: string, code: string]> = {
  python: [
    'line_counts.py',
    'python3',
    `from pathlib import Path

for path in sorted(Path("FOLDER").glob("*EXTENSION")):
    print(len(path.read_bytes().splitlines()), path.name)`,
  ],
  javascript: [
    'line-counts.mjs',
    'node',
    `import { readdirSync, readFileSync } from 'node:fs';

for (const name of readdirSync('FOLDER').filter((each) => each.endsWith('EXTENSION'))) {
  console.log(readFileSync(\`FOLDER/\${name}\`, 'utf8').split('\\n').length - 1, name);
}`,
  ],
  go: [
    'linecounts/main.go',
    'go run',
    `package main

import (
\t"bytes"
\t"fmt"
\t"log"
\t"os"
\t"path/filepath"
)

func main() {
\tpaths, err := filepath.Glob("FOLDER/*EXTENSION")
\tif err != nil {
\t\tlog.Fatal(err)
\t}
\tfor _, path := range paths {
\t\tdata, err := os.ReadFile(path)
\t\tif err != nil {
\t\t\tlog.Fatal(err)
\t\t}
\t\tfmt.Println(bytes.Count(data, []byte("\\n")), filepath.Base(path))
\t}
}`,
  ],
};

export const findScripts: ChoreFinder = (project) => {
  const sources = listSources(project);
  // A project of one module has no folder of sources to count, so its tests and documents serve.
  const others = listOwnTexts(project).filter(([path]) => findFamily(path) ?? isDocument(path));
  const globs = [sources, others].flatMap((files) => {
    const plain = files.filter(([path]) => /^(?!\.)[\w./-]+\.\w+$/.test(path));
    const groups = groupBy(plain, ([path]) => `${posix.dirname(path)}/*${posix.extname(path)}`);
    return sortBy([...groups], ([, members]) => -members.length).map(([glob]) => glob);
  });
  return union(globs).flatMap((glob) => {
    const [folder, extension] = [posix.dirname(glob), posix.extname(glob)];
    const family = findFamily(`a${extension}`);
    const language = family ?? findFamily(sources[0]?.[0] ?? '');
    const texts = [...project.texts].filter(
      ([path]) => posix.dirname(path) === folder && path.endsWith(extension),
    );
    // Programs disagree on whether a last line without an end counts.
    const isClear = texts.every(([, text]) => !text || text.endsWith('\n'));
    if (!language || texts.length < 2 || !isClear) return [];
    const [name, runner, code] = programs[language];
    const path = `${hasPath(project, 'scripts/') ? 'scripts' : 'tools'}/${name}`;
    if (hasPath(project, path)) return [];
    const runCommand = `${runner} ${path}`;
    const where = folder === '.' ? 'the top folder' : `${folder}/`;
    const program = code.replaceAll('FOLDER', folder).replaceAll('EXTENSION', extension);
    return {
      subject: `line counts ${folder} ${extension}`,
      instruction:
        `I want to see how the ${family ? 'code' : 'documentation'} is spread over the files. Write ${path}, so that \`${runCommand}\` ` +
        `prints a line for each \`${extension}\` file directly in ${where}, with its number of lines and then its name.`,
      reply: `Wrote ${path}. \`${runCommand}\` prints each file's number of lines and its name.`,
      values: { path, runCommand, folder },
      commands: [
        `mkdir -p ${posix.dirname(path)} && cat >${path} <<'END'\n${program}\nEND`,
        runCommand,
      ],
      paths: [path],
      checks: [
        `output=$(${runCommand})`,
        `for file in ${glob}; do`,
        '  lines=$(($(wc -l <"$file")))',
        '  tr -d , <<<"$output" | grep -E "(^|[^0-9])$lines\\b.*\\b${file##*/}" >/dev/null ||',
        '    fail "it does not give $lines lines for $file"',
        'done',
      ],
    };
  });
};
