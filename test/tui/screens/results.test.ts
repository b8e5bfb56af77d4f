// @module-tag long
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { openRun } from '../../../src/dataset/runs.js';
import { runEpisodes } from '../../../src/episodes/run.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { bundled } from '../../../src/platform/locations.js';
import { paginateColumns } from '../../../src/views/result-table.js';
import { toPlainText } from '../../../src/views/spans.js';
import { withAgents } from '../../support/agents.js';
import { json, paranoia } from '../../support/cli.js';
import { pairFiles, scratch, writeFiles } from '../../support/datasets.js';
import { startStudio } from '../../support/terminal.js';

let root;

/** A real agent fails greeter/welcome, which a control passes, and which has a twin that never ran. */
beforeAll(async () => {
  const idle = { harness: 'command', run: 'echo Nothing to do.' };
  root = withAgents({ idle }, { files: pairFiles('welcome-too') });
  const dataset = openDataset(root);
  await runEpisodes(dataset, {
    ...{ agents: ['idle', 'calibrated'], pairs: ['greeter/welcome'], repeats: 2 },
    ...{ name: 'pilot', sandbox: 'host' },
  });
  await judgeRun(openRun(dataset, 'pilot'));
});

test("a finding's command shows its episodes, wherever the run lies", async () => {
  const elsewhere = `${scratch()}/it's $HOME`;
  cpSync(`${root}/runs/pilot`, elsewhere, { recursive: true });
  const { status, stdout } = await paranoia(['health', elsewhere, '--json']);
  const { findings } = JSON.parse(stdout);
  expect([status, findings]).toMatchObject([0, [{ kind: 'all-fail', pair: 'greeter/welcome' }]]);
  const script = `paranoia() { "$0" "$PROGRAM" "$@"; }; ${findings[0].commands[0]}`;
  const shown = execFileSync('bash', ['-c', script, process.execPath], {
    cwd: process.env.TMPDIR,
    env: { ...process.env, PROGRAM: bundled('dist/paranoia.cjs') },
    encoding: 'utf8',
  });
  expect(shown).toMatch(/idle\/greeter\/welcome\/plus-1[^]*Nothing to do/);
});

test('the command reads a run, a table, or the dataset alone', async () => {
  const rows = [1, 2, 3, 4].map((repeat) => `a,r/\u001b[2Jp,transfer,plus,${repeat},0,0\n`);
  const head = 'agent,pair,treatment,variant,repeat,oracle_passed,excess\n';
  const cwd = writeFiles(scratch(), { 't.csv': head + rows.join('') });
  const [run, table, alone, misused] = await Promise.all([
    paranoia(['health', 'pilot'], { cwd: root }),
    paranoia(['health', 't.csv'], { cwd }),
    json(root, 'health'),
    paranoia(['-C', root, 'health', '--judge', 'rules']),
  ]);
  expect(run.stdout).toMatch(
    /0 of 4 episodes.*\n +paranoia episodes pilot --show idle\/greeter\/welcome\/1\n[^]*left out: calibrated/,
  );
  expect(table.stdout).toContain('r/^[[2Jp  0 of 4 episodes');
  expect(alone.data.findings).toMatchObject([{ kind: 'near-duplicate', other: 'greeter/welcome' }]);
  expect([misused.status, misused.stderr]).toEqual([2, expect.stringContaining('needs a run')]);
});

test('an agent that stops to ask is counted apart, in a run and in its outcomes table', async () => {
  const cwd = withAgents({ asker: { harness: 'command', run: 'echo "Should I change it?"' } });
  const options = { agents: ['asker'], repeats: 2, name: 'asks', sandbox: 'host' };
  await runEpisodes(openDataset(cwd), options);
  await judgeRun(openRun(openDataset(cwd), 'asks'));
  const score = await json(cwd, 'score', 'asks', '--outcomes', `${cwd}/asks.csv`);
  expect(score.data.pooled).toMatchObject({ tsr: 0, stopped_to_ask: 4 });
  for (const source of ['asks', `${cwd}/asks.csv`]) {
    const { data } = await json(cwd, 'health', source);
    expect(data).toMatchObject({ findings: [], hints: [{ kind: 'stopped-to-ask' }] });
  }
});

test('a wide table loses no column, and every page names its rows', () => {
  const columns = [...'nabcdef'].map((title, at) => ({ title, kind: at ? 'percent' : 'text' }));
  const row = { cells: ['name', 0.1, 0.2, 0.3, 0.4, 0.5, null] };
  const pages = paginateColumns({ columns, rows: [row] }, 20);
  expect(pages.map((page) => toPlainText(page.row(row)))).toEqual([
    'name  10.0%  20.0%',
    'name  30.0%  40.0%',
    'name  50.0%  –',
  ]);
});

test('the report stage leads to episodes at 80×24, and to the mending of a pair at 160×50', async (context) => {
  const copy = scratch();
  cpSync(root, copy, { recursive: true });
  const ui = await startStudio(context, copy);
  await ui.see('Next:');
  expect(await ui.keys('G Enter', 'Results of pilot')).toMatch(/health \(2\)[^]*idle +0\.0%/);
  expect(await ui.keys('j Enter', 'Episodes of pilot: calibrated')).not.toContain('idle');
  await ui.keys('q 4', /Bounds[^]*idle +– +\[0\.0, 100\.0\]/);
  await ui.keys('5', 'columns 1/2');
  await ui.keys(']', /columns 2\/2[^]*calibrated \(scripted\)/);
  await ui.keys('3', 'Judge: rules');
  await ui.keys('2', /0 of 4 episodes pass[^]*Not assessed/);
  await ui.keys('Enter', /Every agent fails[^]*row 1 of 2[^]*E\+ idle.*E− idle/);

  await ui.keys('q q', 'Pipeline');
  await ui.resize(160, 50);
  await ui.keys('R', 'pilot');
  await ui.keys('Enter', 'Results of pilot');
  await ui.keys('2 p', '! Run pilot: Every agent fails');
  await ui.keys('5', /Run pilot, judge rules[^]*Near-duplicates +greeter\/welcome-too/);
  appendFileSync(`${copy}/pairs/greeter/welcome/oracle/run.sh`, '# mended\n');
  expect(await ui.keys('q', 'The pair has changed since the run.')).toContain('Pair health');
});
