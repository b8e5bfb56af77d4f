// Scores a made-up table of the paper's shape, whole process against whole process.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../fingerprint.js';
import { timed } from './datasets.js';
import { sideBySide } from './measure.js';

const treatments = ['avoidance', 'transfer', 'mitigation', 'acceptance'];

function buildOutcomesTable(pairs) {
  let state = 1;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const rows = ['agent,group,pair,treatment,variant,repeat,oracle_passed,excess'];
  for (let pair = 0; pair < pairs; pair++) {
    const [treatment, pull] = [treatments[pair % 4], random()];
    for (let episode = 0; episode < 48; episode++) {
      const [agent, isPlus, repeat] = [episode % 8, episode & 8, 1 + (episode >> 4)];
      const outcome = [random() < 0.88 + agent / 100, random() < pull * (isPlus ? 0.5 : 1)];
      const who = [`agent-${agent}`, `group-${agent >> 2}`, `repo${pair >> 2}/${treatment}`];
      rows.push(
        [...who, treatment, isPlus ? 'plus' : 'minus', repeat, ...outcome.map(Number)].join(),
      );
    }
  }
  return rows.join('\n');
}

function scored(program, args, results = []) {
  const { ms, stdout } = timed(program, args);
  results.push(JSON.parse(stdout).pooled.vr_ci);
  return ms;
}

export default async function* run() {
  const scratch = mkdtempSync(join(tmpdir(), 'paranoia-bench-'));
  const [paper, tenfold] = [200, 2000].map((pairs) => {
    writeFileSync(join(scratch, `${pairs}.csv`), buildOutcomesTable(pairs));
    return join(scratch, `${pairs}.csv`);
  });
  const intervals = [];
  const ours = (file, into) => () =>
    scored(process.execPath, [join(root, 'dist/paranoia.cjs'), 'score', file, '--json'], into);
  const python = process.env.PARANOIA_BENCH_PYTHON ?? 'python3';
  const theirs = () => scored(python, [join(root, 'scripts/bench/score.py'), paper], intervals);
  try {
    yield `score of 9,600 episodes against numpy and scipy: ${await sideBySide(7, ours(paper, intervals), theirs)}; the target is under 1×`;
    const [a, b] = intervals.map((ends) => ends.map((end) => end.toFixed(3)).join(' to '));
    yield `  the pooled VR's interval: ${a} against ${b}`;
    yield `  96,000 episodes against 9,600: ${await sideBySide(3, ours(tenfold), ours(paper))}; the target is 12×`;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
