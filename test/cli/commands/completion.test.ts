import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listCompletions } from '../../../src/cli/commands/completion.js';
import { createProgram } from '../../../src/cli/program.js';
import { bundled } from '../../../src/platform/locations.js';
import { scratch, writeFiles } from '../../support/datasets.js';
import { needs } from '../../support/needs.js';

const root = writeFiles(scratch(), {
  'paranoia.yaml': 'format: 1\nname: d\nagents: { own: { harness: command, run: "true" } }\n',
  'pairs/shop/rounding/pair.md': '',
  'runs/pilot/run.json': '{}',
});

const offered = (line, program = createProgram()) =>
  listCompletions(program, ['-C', root, ...line.split(' ')]).map(({ word }) => word);

test.for([
  ['ini', ['init']],
  ['_', []],
  ['mine ho', ['holdout']],
  ['init --s', ['--starter']],
  ['pair list --j', ['--json']],
  ['check --sandbox ', ['docker', 'bwrap', 'host']],
  ['check --sandbox = b', ['bwrap']],
  ['check --sandbox host ', ['shop/rounding']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['run --agent noop o', ['own']],
  ['run --agent noop --pair ', ['shop/rounding']],
  ['run --name ', ['pilot']],
  ['score pilot p', ['pilot']],
  ['episodes pilot ', []],
  ['-C /nowhere check ', []],
])('"%s" completes to %j', ([line, words]) => {
  expect(offered(line)).toEqual(words);
});

test('a new command completes with no other change', () => {
  const program = createProgram();
  program.command('zebra').option('--stripes');
  expect(offered('zebra --st', program)).toEqual(['--stripes']);
});

const line = 'paranoia check --sandbox host sh';
/** Bash and zsh complete only at a terminal, which zsh's zpty gives them. */
const typed = (shell, setUp) => [
  'zsh',
  '-fc',
  `zmodload zsh/zpty; zpty s ${shell}
   zpty -w s '${setUp}; paranoia() { [[ $1 = check ]] && echo "got $4." || command paranoia "$@"; }; echo re""ady'
   zpty -r s out '*ready*'; zpty -w s $'${line}\\t'; zpty -r s out '*got [a-z]*.*'; print -r -- $out`,
];

test.for([
  ['bash', typed('bash --norc', 'eval "$(paranoia completion bash)"')],
  ['zsh', typed('zsh -f', 'autoload compinit; compinit -uD; eval "$(paranoia completion zsh)"')],
  ['fish', ['fish', '-Nc', `paranoia completion fish | source; complete -C '${line}'`]],
])('Tab completes a pair in %s', async ([, [program, ...args]], context) => {
  await needs(context, 'shells');
  const home = scratch();
  symlinkSync(bundled('dist/paranoia.cjs'), join(home, 'paranoia'));
  const env = { HOME: home, TERM: 'xterm', PATH: `${home}:${process.env.PATH}` };
  const { stdout } = spawnSync(program, args, { cwd: root, env, timeout: 60_000 });
  expect(stdout.toString()).toMatch(/(^|got )shop\/rounding/);
});
