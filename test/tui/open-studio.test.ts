// @module-tag long
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { measureWidth } from '../../src/views/spans.js';
import { paranoia } from '../support/cli.js';
import {
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  task,
  writeFiles,
} from '../support/datasets.js';
import { draftScript } from '../support/draft-script.js';
import { modelEnv, modelServer } from '../support/model-server.js';
import { startStudio } from '../support/terminal.js';

const pairFile = (root, name) => readFileSync(`${root}/pairs/greeter/welcome/${name}`, 'utf8');

test('with no terminal it prints the help', async () => {
  expect(await paranoia([])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Usage: paranoia'),
  });
});

async function cycleChoicesAndBack(ui, root) {
  const files = () =>
    ['pair.md', 'card.md'].map((name) => parse(pairFile(root, name).split('---')[1]));
  const before = files();
  await ui.keys('2 j j j Right', 'E+ says');
  await ui.keys('Left j Tab Tab Tab Tab Tab j j j Enter', 'Sensor reruns');
  await ui.keys('Left Left', /●\sguard[^]*●\sany/);
  await ui.keys('Left Left Left', /●\spaths/);
  await ui.keys('Right Right Right Right Right q', 'reruns command');
  expect(files()).toEqual(before);
}

async function typeRefusedName(ui) {
  await ui.keys('4 Enter', 'README.md');
  await ui.keys('a C-u');
  await ui.enter('greet.sh', /exists already[^]*new file's path/);
  await ui.keys('Escape', 'enter open');
}

async function viewEscapesAndResize(ui) {
  await ui.keys('Enter', '^[]2;owned^G^[[31mred');
  expect(await ui.tmux('display', '-p', '#{pane_title}')).not.toContain('owned');
  expect(await ui.screen('-e')).not.toMatch(/\[[0-9;]*3[1-6]m(?!red)/);
  await ui.resize(131, 40);
  await ui.see(/^╰.{129}╯\n.*help\n$/m);
  await ui.keys('?', 'select several lines');
  await ui.keys('Escape', '^[]2;owned');
  await ui.resize(80, 24);
  await ui.keys('q q', 'Try it');
}

async function editInEditorAndShell(ui, root) {
  await ui.keys('5 Enter', 'README.md');
  await ui.keys('e', '+edited');
  await ui.keys('!', 'ready>');
  await ui.enter(
    'touch extra && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm Overdo; exit',
    'Changes',
  );
  await expect
    .poll(() => pairFile(root, 'excess/changes.patch'), { timeout: 30_000 })
    .toMatch(/Subject: Overdo[^]*\+edited[^]*b\/extra/);
  await ui.keys('q', 'Try it');
}

async function pasteAndInterrupt(ui, root) {
  await ui.keys('2 Enter C-u', 'stop typing');
  const text = `${'挨拶を変えてください。'.repeat(5)}\nq? 👍🏽`;
  await ui.paste(`${text}👍🏽`);
  const rows = (await ui.keys('BSpace', /q\? 👍🏽 /))
    .split('\n')
    .filter((row) => row.includes('挨拶'));
  expect(new Set(rows.map(measureWidth))).toEqual(new Set([80]));

  const after = await ui.keys('C-c', 'icanon');
  expect(after).toMatch(/^exit status 130[^]* icanon[^]* echo /m);
  expect(await ui.tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{wrap_flag}')).toBe(
    '0 1 1\n',
  );
  expect(loadPair(openDataset(root), 'greeter/welcome').instruction.plus).toBe(text);
}

test('the wizard loses nothing that is typed, and leaves the terminal as it was', async (context) => {
  const files = { 'pairs/greeter/source/README.md': '\u001b]2;owned\u0007\u001b[31mred\n' };
  // With no oracle yet, the wizard opens at that step and runs no check.
  const { root } = makeDataset({ files, pair: { 'oracle/run.sh': null } });
  const env = { NO_COLOR: '1', VISUAL: 'echo edited >>', SHELL: '/bin/sh', PS1: 'ready> ' };
  const ui = await startStudio(context, root, { env });
  await ui.see('Next:');
  await ui.keys('p', 'greeter/welcome');
  await ui.keys('e', 'Template');
  await ui.keys('G Enter', /Hidden test +oracle.tests.hidden_test.sh/);
  await ui.keys('7', 'What is enough');
  await cycleChoicesAndBack(ui, root);
  await typeRefusedName(ui);
  await viewEscapesAndResize(ui);
  await editInEditorAndShell(ui, root);
  await pasteAndInterrupt(ui, root);
});

test('the wizard never saves over what a command changes meanwhile', async (context) => {
  const { root } = makeDataset({ pair: { 'oracle/run.sh': null } });
  const pair = (command, ...flags) => paranoia(['-C', root, 'pair', command, 'welcome', ...flags]);
  const ui = await startStudio(context, root, { env: { NO_COLOR: '1' } });
  await ui.see('Next:');
  await ui.keys('p', 'greeter/welcome');
  await ui.keys('e', 'Template');
  await ui.keys('2 j Enter C-u Z', /Risk +Z/);
  await pair('set', '--fact', 'Their fact.');
  await ui.keys('Y', /Risk +ZY/);
  expect(pairFile(root, 'pair.md')).toMatch(/^(?=[^]*risk: ZY)(?=[^]*Their fact)/);
  await pair('set', '--risk', 'Their risk.');
  await ui.keys('X', 'changed elsewhere');
  await ui.keys('Escape', 'Their risk.');

  await ui.keys('7 j j j Enter', 'Sensor reruns');
  await pair('sensors', '--add', '{id: theirs, form: other, command: x}');
  await ui.keys('D', 'theirs');
  expect(pairFile(root, 'card.md')).not.toContain('reruns');

  await ui.keys('4 Enter', 'README.md');
  await ui.keys('d', /\bu undo/);
  await pair(
    'edit',
    '--part',
    'reference',
    '--insert',
    'theirs.txt',
    '--with',
    'x',
    '--sandbox',
    'host',
  );
  await ui.keys('u', 'changed elsewhere');
  expect(pairFile(root, 'reference/changes.patch')).toContain('theirs.txt');
});

test('a closed terminal ends the program, and a review goes on where it was', async (context) => {
  const { root } = makeDataset();
  const args = ['review', 'welcome', '--as', 'first'];
  const ui = await startStudio(context, root, { args });
  await ui.see('greeter/welcome');
  await ui.keys('s', /oracle\/run\.sh +the oracle/);
  await ui.keys('q Enter', 'Question 1 of 7');
  await ui.keys('s', 'Scripts of greeter/welcome');
  await ui.keys('q y n c');
  await ui.type('Half a thou');
  await ui.see('Half a thou');
  const group = Number(await ui.tmux('display', '-p', '#{pane_pid}'));
  await ui.close();
  const isRunning = () => {
    const { stdout } = spawnSync('ps', ['-axo', 'pgid=,stat='], { encoding: 'utf8' });
    return new RegExp(`^ *${group} +[^Z ]`, 'm').test(stdout);
  };
  await expect.poll(isRunning, { timeout: 30_000 }).toBe(false);

  const again = await startStudio(context, root, { args });
  await again.see('greeter/welcome');
  await again.keys('Enter', /Question 3 of 7[^]*✓ ✗/);
  await again.keys('c', 'Half a thou');
  await again.enter('ght.', 'Saved.');
  expect(pairFile(root, 'reviews/first.yaml')).toContain('comment: Half a thought.');
});

test('a paste with no end marker reaches its prompt, whose text is kept after SIGTERM', async (context) => {
  const { root } = makeDataset();
  const args = ['studio', '--as', 'first'];
  const ui = await startStudio(context, root, { args });
  await ui.see('Next:');
  await ui.keys('u', 'Who is at the keyboard');
  await ui.type('\u001b[200~q\rsecond');
  await ui.see('q second');
  await ui.keys('BSpace', /q secon /);
  const shell = (await ui.tmux('display', '-p', '#{pane_pid}')).trim();
  process.kill(Number(spawnSync('pgrep', ['-P', shell], { encoding: 'utf8' }).stdout), 'SIGTERM');
  await ui.see('exit status 130');

  const again = await startStudio(context, root, { args });
  await again.see('Next:');
  await again.keys('u', /You had typed this[^]*q secon /);
  await again.keys('Escape', '? help');
  expect(await again.keys('u', 'Who is at the keyboard')).not.toContain('secon');
});

async function draftPairWithModel(ui) {
  await ui.keys('d', 'Which repository?');
  await ui.keys('Enter', 'gaps first');
  await ui.keys('/');
  await ui.enter('continuous integration');
  await ui.keys('Enter', 'An idea');
  expect(await ui.keys('Enter', 'The pair is sound')).toContain('Sending');
  await ui.keys('q p', 'greeter/howdy (model-drafted)');
}

async function watchCountsChange(ui, root) {
  await ui.keys('q', '2 pairs in 1 repository');
  writeFiles(
    root,
    Object.assign({}, ...Array.from({ length: 28 }, (_, at) => pairFiles(`p${at}`))),
  );
  await ui.see('30 pairs in 1 repository');
}

async function waiveHeuristic(ui, root) {
  expect(await ui.keys('p', '1 of 30')).not.toContain('welcome');
  await ui.keys('G', /› greeter\/welcome[^]*30 of 30/);
  await ui.keys('g /');
  await ui.enter('welc', '1 of 1');
  await ui.keys('c', 'Enter goes to the task step');
  await ui.keys('w');
  await ui.enter('It is a name.', 'The pair is sound');
  expect(pairFile(root, 'pair.md')).toContain('instruction-wording: It is a name.');
  await ui.keys('v', /only in E\+/);
  await ui.keys('3', /Its files[^]*README\.md\s*│\n│\s+greet\.sh/);
}

test('from the home screen, pairs are drafted, counted, found and mended', async (context) => {
  const server = await modelServer(draftScript);
  const pair = { 'pair.md': markdown(task, `${instruction} Avoid is its new name.`) };
  const { root } = makeDataset({ pair, files: server.files() });
  const ui = await startStudio(context, root, { env: modelEnv });
  await ui.see('1 pair in 1 repository');
  expect(await ui.keys('G Enter', 'No run is judged yet')).toContain('Press R');
  await draftPairWithModel(ui);
  await watchCountsChange(ui, root);
  await waiveHeuristic(ui, root);
});

test('a pair with a warning is not called sound until each of its doubts is waived', async (context) => {
  const { root } = makeDataset({ pair: { 'oracle/run.sh': 'grep -q Welcome greet.sh' } });
  const ui = await startStudio(context, root);
  await ui.see('1 pair in 1 repository');
  await ui.keys('p', '1 of 1');
  expect(await ui.keys('c', /Not passed[^]*Enter goes to the oracle step/)).not.toContain(
    'is sound',
  );
  await ui.keys('w', 'oracle-rejects-broken/greet.sh:commented-out');
  await ui.enter('A comment will do.', 'oracle-rejects-broken/greet.sh:syntax-error');
  await ui.enter('Nothing runs it.', 'The pair is sound');
  await ui.keys('P', 'Who plays?');
  expect(pairFile(root, 'pair.md')).toContain('greet.sh:commented-out: A comment will do.');
});

test('the studio draws where CI is set, and shrinking it leaves the scrollback alone', async (context) => {
  const { root } = makeDataset();
  const ui = await startStudio(context, root, { env: { CI: 'true' }, width: 120, height: 36 });
  await ui.see('Next:');
  const log = `${scratch()}/output`;
  await ui.tmux('pipe-pane', `cat > ${log}`);
  await ui.resize(80, 24);
  await ui.see(/^ Paranoia.*\n╭─ Pipeline ─{67}╮\n[^]*help\n/);
  await ui.keys('q', 'exit status 0');
  await expect.poll(() => readFileSync(log, 'utf8')).toContain('exit status 0');
  expect(readFileSync(log, 'utf8')).not.toContain('\u001b[3J');
});
