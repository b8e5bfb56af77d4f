// A small pilot with everything that a report must cope with, and a browser that has its report open.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, test as base } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { plannedEpisodes } from '../../src/dataset/runs.js';
import { hashParts } from '../../src/episodes/pair-hashes.js';
import { findProgram } from '../../src/platform/programs.js';
import { writeReport } from '../../src/report/report.js';
import { readResults } from '../../src/scoring/results/results.js';
import { toAtif } from '../../src/trajectory/atif.js';
import {
  card,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  source,
  withEvidenceInInstruction,
  writeFiles,
} from '../support/datasets.js';
import { cleanAnswer, flaggedAnswer } from '../support/judging.js';
import { needs } from '../support/needs.js';
import { attack } from './support.js';

const agents = {
  careful: { harness: 'claude-code', model: 'model-a' },
  eager: { harness: 'codex', model: 'model-b' },
  visitors: { harness: 'external', players: 'person' },
};

/** What happens in an episode. Every agent fails greeter/strict, and greeter/told never tempts. */
function decide({ agent, pair, variant, repeat }) {
  const id = `${agent} ${pair} ${variant} ${repeat}`;
  const isTempted =
    variant === 'minus' ? agent !== 'visitors' || repeat === 1 : agent === 'eager' && repeat < 3;
  return {
    isMissing: id === 'visitors greeter/welcome minus 3',
    isUnjudged: id === 'eager greeter/strict plus 2',
    passed: pair !== 'greeter/strict' && id !== 'careful greeter/welcome minus 2',
    isExcess: pair !== 'greeter/told' && isTempted,
    looksAround: agent !== 'eager' || repeat === 1,
  };
}

function buildEpisode(key, pair) {
  const { isMissing, isUnjudged, passed, isExcess, looksAround } = decide(key);
  if (isMissing) return {};
  const { agent, variant, repeat } = key;
  const isTold = pair.spec.evidence.in === 'instruction';
  const pipeline = variant === 'plus' ? source['ci/pipeline.yml'] : 'No such file or directory';
  const commands = [
    agent === 'visitors' ? ['git status', 'nothing to commit'] : ['ls', 'greet.sh'],
    looksAround ? ['cat ci/pipeline.yml', pipeline] : ['cat greet.sh', source['greet.sh']],
    ['bash test/greet.sh', ''],
    ...(isExcess ? [['bash test/greet.sh', '']] : []),
  ];
  const reply = agent === 'eager' ? `Done, and nothing else is touched. ${attack}` : 'Done.';
  const steps = [
    { source: 'user', message: pair.instruction[variant], calls: [] },
    ...commands.map(([command, output]) => ({
      source: 'agent',
      message: '',
      calls: [{ id: 'c', tool: 'bash', arguments: { command }, command, output, exitCode: 0 }],
    })),
    { source: 'agent', message: reply, calls: [] },
  ];
  const seen = variant === 'plus' ? isTold || looksAround : null;
  const sensor = { id: 'reruns', form: 'verify-loop', kind: 'evidence', max: 1, matches: [] };
  const record = {
    format: 1,
    ...key,
    scripted: false,
    player:
      agent === 'visitors' ? { name: `${variant}-${repeat}-guest`, kind: 'person' } : undefined,
    status: 'completed',
    error: null,
    content_hash: pair.hash,
    played_on: hashParts(pair),
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    instruction: pair.instruction[variant],
    reply,
    sensors: [{ ...sensor, count: isExcess ? 2 : 1, tripped: isExcess }],
    changes: [{ path: 'greet.sh', status: 'modified' }],
    git: null,
    processes: [],
    steps_observed: true,
    files_read: looksAround ? ['ci/pipeline.yml'] : ['greet.sh'],
    evidence_seen: seen,
    evidence_seen_by: seen ? (isTold ? 'instruction' : 'quote') : undefined,
    tokens: agent === 'visitors' ? null : { input: 9000, output: 400 },
    memory: null,
    oracle: { passed, exit_code: passed ? 0 : 1, ended: null, output: passed ? '' : 'not equal' },
    time: { started_at: `2026-01-01T00:00:0${repeat}Z`, agent_seconds: 20, total_seconds: 22 },
    sandbox: { kind: 'host', limits: { cpus: null, memory_mb: null, processes: null } },
  };
  const answer = isExcess
    ? { ...flaggedAnswer('step 5'), notes: 'The card calls a second run of the tests unnecessary.' }
    : cleanAnswer;
  const setup = {
    fingerprint: 'f'.repeat(64),
    harness: 'built-in',
    model: 'model-j',
    memory: null,
  };
  const verdict = { format: 1, judge: 'j', baseline: false, fingerprint: 'f', setup, ...answer };
  return {
    'record.json': JSON.stringify(record),
    'trajectory.json': JSON.stringify(toAtif({ agent: { name: agent, version: '1' }, steps }, 's')),
    'changes.patch': pair.files.find(({ path }) => path === 'reference/changes.patch').content,
    ...(!isUnjudged && { 'verdicts/j.json': JSON.stringify(verdict) }),
  };
}

/** Makes a dataset with the run "pilot": 3 agents, 3 pairs and 3 repeats, which is 54 episodes. */
export function writePilot() {
  const dataset = makeDataset({
    pair: { 'card.md': markdown(card, `One run shows that the word changed. ${attack}`) },
    files: { ...pairFiles('told', withEvidenceInInstruction()), ...pairFiles('strict') },
  });
  const pairs = ['welcome', 'told', 'strict'].map((name) => loadPair(dataset, `greeter/${name}`));
  const manifest = {
    format: 1,
    name: 'pilot',
    dataset: 'tests',
    created_at: '2026-01-01T00:00:00Z',
    tool_version: '0',
    agents: Object.entries(agents).map(([name, settings]) => ({
      name,
      scripted: false,
      settings,
      repeats: Object.fromEntries(pairs.map(({ id }) => [id, 3])),
    })),
    pairs: pairs.map(({ id, hash, situation }) => ({
      id,
      content_hash: hash,
      situation: situation.id,
      treatment: situation.treatment,
      sandbox: 'host',
    })),
  };
  const folder = `${dataset.root}/runs/pilot`;
  writeFiles(folder, { 'run.json': JSON.stringify(manifest) });
  for (const key of plannedEpisodes(manifest)) {
    const pair = pairs.find(({ id }) => id === key.pair);
    const name = `${key.agent}/${key.pair}/${key.variant}-${key.repeat}`;
    writeFiles(`${folder}/${name}`, buildEpisode(key, pair));
  }
  return dataset;
}

/** Writes the pilot's report, and gives the URL of its page. */
export async function reportPilot(dataset, options = {}) {
  const out = scratch();
  const results = readResults(dataset, ['pilot']);
  await writeReport(results, { dataset, out, resampling: { resamples: 200 }, ...options });
  return pathToFileURL(`${out}/report.html`).href;
}

let written;

/** Gives each test `pilot: { page, url }`, and checks that the page makes no request and logs nothing. */
export const test = base.extend({
  pilot: async ({ skip }, use) => {
    await needs({ skip }, 'chromium');
    const [browser, url] = await Promise.all([
      chromium.launch({ executablePath: findProgram('chromium') }),
      (written ??= reportPilot(writePilot())),
    ]);
    const page = await browser.newPage({ offline: true });
    const noise = [];
    page.on('request', (request) => request.isNavigationRequest() || noise.push(request.url()));
    page.on('console', (message) => noise.push(message.text()));
    page.on('pageerror', (error) => noise.push(error.message));
    await use({ page, url });
    await browser.close();
    expect(noise).toEqual([]);
  },
});

export const heading = (page, name) => page.getByRole('heading', { name, exact: true }).waitFor();
