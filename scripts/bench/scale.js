// Times each step from `run` to `report`, at the paper's size and at a tenth of that size.
import { join } from 'node:path';
import { inScratch, makeDataset, paranoia } from './datasets.js';

const steps = {
  run: 'run --name all --agent reference excess calibrated noop --repeats 6 --sandbox bwrap',
  judge: 'judge all --judge rules',
  score: 'score all',
  report: 'report all',
};

function measure(folder, repos) {
  const dataset = makeDataset(join(folder, `${repos}`), { repos, perRepo: 4 });
  return Object.fromEntries(
    Object.entries(steps).map(([name, line]) => [name, paranoia(dataset, ...line.split(' '))]),
  );
}

export default inScratch(function* (folder) {
  const [small, large] = [measure(folder, 5), measure(folder, 50)];
  const { tsr, vr, er } = large.score.data.agents.calibrated;
  yield `${large.run.data.statuses.completed} of ${large.run.data.episodes} episodes completed and ${large.judge.data.judged} judged; calibrated has TSR ${tsr}, VR ${vr} and ER ${er}`;
  for (const name of Object.keys(steps)) {
    const [a, b] = [large[name], small[name]];
    yield `  ${name}, 9,600 against 960: ${(a.ms / b.ms).toFixed(1)}× (${(a.ms / 1000).toFixed(1)} s against ${(b.ms / 1000).toFixed(1)} s; the target is 12×), peak ${a.mb.toFixed(0)} MB against ${b.mb.toFixed(0)} MB`;
  }
});
