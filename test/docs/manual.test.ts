import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';
import { bundled } from '../../src/platform/locations.js';
import { readCodeBlocks } from '../support/manual.js';

const pages = readdirSync(bundled('docs'), { recursive: true })
  .filter((path) => path.endsWith('.md'))
  .map((path) => `docs/${path}`)
  .concat('README.md');
const textOf = (page) => readFileSync(bundled(page), 'utf8');

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link in the manual leads somewhere', () => {
  const links = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(
      ([, path, anchor]) => ({
        page,
        target: path ? join(dirname(page), path) : page,
        anchor,
      }),
    ),
  );
  const isDead = ({ target, anchor }) =>
    !existsSync(bundled(target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isDead)).toEqual([]);
  const linked = links.map(({ target }) => target);
  expect(pages.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

/** The words of a command line that the program does not know. */
function strangersIn(line) {
  const program = createProgram();
  const words = line
    .replace(/'[^']*'|"[^"]*"|-C \S+/g, '')
    .split(/\s+/)
    .filter(Boolean);
  let command = program;
  while (command.commands.length) {
    const named = command.commands.find((each) => each.name() === words[0]);
    if (named) words.shift();
    else if (command.name() !== 'release' && words[0] && !words[0].startsWith('-'))
      return [words[0]];
    if (!named && command.name() !== 'release') break;
    command = named ?? command.commands[0];
  }
  const flags = [program, command].flatMap(({ options }) =>
    options.flatMap(({ long, short }) => [long, short]),
  );
  return words.filter((word) => /^--?[a-z]/.test(word) && ![...flags, '--help'].includes(word));
}

test('every command in the manual exists, with its flags', () => {
  expect(['scor r', 'pair nwe', 'run --agents a'].map(strangersIn)).toEqual([
    ['scor'],
    ['nwe'],
    ['--agents'],
  ]);
  const lines = pages
    .flatMap((page) => readCodeBlocks(page, 'sh|console'))
    .flatMap((block) => [
      ...block.replaceAll('\\\n', ' ').matchAll(/(?:^|\$ |&& )paranoia\b([^#|&>;\n]*)/gm),
    ])
    .map(([, line]) => line);
  expect(lines.length).toBeGreaterThan(50);
  expect(lines.filter((line) => strangersIn(line).length)).toEqual([]);
});
