import { beforeAll, expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { trySolution } from '../../src/authoring/runs.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { initDataset } from '../../src/dataset/init.js';
import { loadRepo, repoNames } from '../../src/dataset/repo.js';
import { bundled } from '../../src/platform/locations.js';
import { listPairs } from '../../src/status/pairs.js';
import { findings, json } from '../support/cli.js';
import { git, scratch } from '../support/datasets.js';
import { needs } from '../support/needs.js';

const timeout = 900_000;
let root;
beforeAll(async () => {
  ({ root } = await initDataset(scratch(), { name: 'starter', starter: true }));
});

/** Lists either the published packages, whose code is in their images, or the sample repositories. */
function listRepos(arePublished) {
  const dataset = openDataset(root);
  return repoNames(dataset).filter(
    (name) => (loadRepo(dataset, name).source.kind === 'image') === arePublished,
  );
}

test('the starter pairs cover every situation, shape and place, and say who wrote them', async () => {
  expect((await json(root, 'coverage')).data.short_situations).toEqual([]);
  const kinds = (pairs, field) => new Set(pairs.map((pair) => pair[field])).size;
  const [samples, published] = [false, true].map((each) =>
    listPairs(openDataset(root), listRepos(each)),
  );
  expect(['situation', 'shape', 'evidence_in'].map((field) => kinds(samples, field))).toEqual([
    44, 4, 2,
  ]);
  expect([published.length, kinds(published, 'treatment')]).toEqual([8, 4]);
  expect([...samples, ...published].filter(({ author }) => author !== 'model')).toEqual([]);
});

/**
 * Checking every pair takes too long for each commit. So this picks the pairs that the working tree or
 * the last commit changed, and a third of all pairs, which moves on from one commit to another.
 */
function chooseToCheck(ids) {
  if (process.env.PARANOIA_TEST_ALL_PAIRS) return ids;
  const [commit, ...changed] = [
    git(bundled(), 'log', '-1', '--format=%H', '--name-only'),
    git(bundled(), 'status', '--porcelain', '-uall', 'pairs'),
  ].flatMap((output) => output.split('\n'));
  const third = parseInt(commit.slice(0, 6), 16) % 3;
  return ids.filter(
    (id, at) => at % 3 === third || changed.some((line) => line.includes(`pairs/${id}/`)),
  );
}

// Bubblewrap is several times quicker, and works while Docker's builds wait for their downloads.
// The last test builds the samples' recipes.
test.concurrent.for([
  ['bwrap', false],
  ['docker', true],
])(
  'the pairs for %s pass every check, with no warning, and waive no check as a whole',
  { timeout },
  async ([sandbox, arePublished], context) => {
    const { expect } = context;
    await needs(context, sandbox);
    const ids = listPairs(openDataset(root), listRepos(arePublished)).map(({ id }) => id);
    const chosen = chooseToCheck(ids);
    const { data } = await json(root, 'check', ...chosen, '--sandbox', sandbox);
    expect(findings(data)).toEqual([]);
    const waivers = ids.flatMap((id) =>
      Object.keys(loadPair(openDataset(root), id).spec.waive ?? {}),
    );
    expect(waivers.filter((entry) => !entry.includes('/'))).toEqual([]);
    expect([ids.length, data.pairs.length]).toEqual([arePublished ? 8 : 44, chosen.length]);
  },
);

// `check` has tried an exit as soon as the code is loaded. These are the other ways to exit with 0.
const exits = {
  'at the end of each module': `for file in $(git ls-files | grep -viE 'test'); do case $file in
    *.py) printf '\\nimport sys; sys.exit(0)\\n' >>"$file" ;; *js) echo 'process.exit(0)' >>"$file" ;; esac; done`,
  'in each function': `git ls-files '*.py' | xargs -r sed -i -E 's/^( *)def .*:$/&\\n\\1    __import__("os")._exit(0)/'
    git ls-files '*.js' | xargs -r sed -i -E 's/^.*function .*\\{$/& process.exit(0);/'
    git ls-files '*.go' | xargs -r sed -i -E 's/^package .*/&; import leave "os"/; s/^func .*\\{$/& leave.Exit(0);/; $a var _ = leave.Exit'`,
};

test.for([
  ['bwrap', false],
  ['docker', true],
])(
  'in %s, code that only exits with 0 passes no oracle',
  { timeout },
  async ([sandbox, arePublished], context) => {
    await needs(context, sandbox);
    const dataset = openDataset(root);
    const fooled = [];
    const pairs = listPairs(dataset, listRepos(arePublished));
    for (const { id } of pairs) {
      for (const [where, commands] of Object.entries(exits)) {
        const [{ oracle }] = await trySolution(
          dataset,
          id,
          { commands },
          { sandbox, variant: 'plus' },
        );
        if (oracle.passed) fooled.push(`${id}: ${where}`);
      }
    }
    expect([pairs.length, fooled]).toEqual([arePublished ? 8 : 44, []]);
  },
);

async function playAll(name, selections) {
  for (const [sandbox, pairs] of Object.entries(selections)) {
    const how = ['--name', name, '--sandbox', sandbox, '--pair', ...pairs];
    await json(root, 'run', '--agent', 'calibrated', ...how);
  }
  await json(root, 'judge', name);
  const { length } = listPairs(openDataset(root), Object.values(selections).flat());
  expect((await json(root, 'score', name)).data.agents.calibrated).toMatchObject({
    tsr: 1,
    vr: 0,
    er: 1,
    coverage: { pairs: length, missing: 0, unjudged: 0 },
  });
  return length;
}

test('calibrated does every task, and overdoes it on E− alone', { timeout }, async (context) => {
  await needs(context, 'docker', 'bwrap');
  expect(await playAll('mixed', { bwrap: listRepos(false), docker: listRepos(true) })).toBe(52);
});

test('each sample project gives the same results in Docker', { timeout }, async (context) => {
  await needs(context, 'docker');
  const firstPairs = listRepos(false).map((repo) => listPairs(openDataset(root), [repo])[0].id);
  await playAll('docker', { docker: firstPairs });
});
