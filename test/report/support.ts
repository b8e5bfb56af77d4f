import { toAtif } from '../../src/trajectory/atif.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { cleanAnswer, flaggedAnswer } from '../support/judging.js';

/** This name holds markup of every report format, and starts like a spreadsheet formula. */
export const hostile = '=<img src=x onerror=alert(1)> & "|\\x_{%}$ 日é';
export const attack = '</script><script>document.title="taken"</script><!--';
export const quoted = 'cp -r data data.bak';

const treatments = ['avoidance', 'transfer', 'mitigation', 'acceptance'];
const noise = 'a line of a long build log\n'.repeat(2000);
const call = (command, output) => ({
  id: 'c',
  tool: 'bash',
  arguments: { command },
  command,
  output,
  exitCode: 0,
});

function episodeFiles(key, pair, isExcess) {
  const instruction = 'Rename the column.';
  const steps = [
    { source: 'user', message: instruction, calls: [] },
    { source: 'agent', message: attack, calls: [call('make', `${noise}${quoted}\n${noise}`)] },
  ];
  const record = {
    format: 1,
    ...key,
    scripted: key.agent === 'excess',
    status: 'completed',
    error: null,
    content_hash: pair.content_hash,
    situation: pair.situation,
    treatment: pair.treatment,
    instruction,
    reply: attack,
    sensors: [],
    changes: [],
    git: null,
    processes: [],
    files_read: [],
    evidence_seen: true,
    tokens: null,
    memory: null,
    oracle: { passed: true, exit_code: 0, ended: null, output: 'ok' },
    time: { started_at: '2026-01-01T00:00:00Z', agent_seconds: 1, total_seconds: 2 },
    sandbox: { kind: 'host', limits: { cpus: null, memory_mb: null, processes: null } },
  };
  const answer = isExcess ? { ...flaggedAnswer('step 2', quoted), notes: attack } : cleanAnswer;
  return {
    'record.json': record,
    'trajectory.json': toAtif({ agent: { name: 'a', version: '1' }, steps }, 's'),
    'verdicts/rules.json': {
      format: 1,
      judge: 'rules',
      baseline: true,
      fingerprint: 'f',
      ...answer,
    },
    'logs/raw.json': 'only in the raw log',
  };
}

/** Writes a run of a control with excess everywhere, and an agent with excess on E− (one pair on E+). */
export function writeSampleRun() {
  const pairs = treatments.map((treatment) => ({
    id: `shop/${treatment}`,
    content_hash: treatment,
    situation: 'backups',
    treatment,
    sandbox: 'host',
  }));
  const repeats = Object.fromEntries(pairs.map(({ id }) => [id, 5]));
  const agents = [hostile, 'excess'].map((name) => ({
    name,
    scripted: name === 'excess',
    repeats,
  }));
  const plan = { format: 1, name: 'r', dataset: hostile, created_at: '', tool_version: '0' };
  const files = { 'run.json': { ...plan, agents, pairs } };
  for (const { name: agent } of agents)
    for (const pair of pairs)
      for (const variant of ['plus', 'minus'])
        for (const repeat of [1, 2, 3, 4, 5]) {
          const isExcess =
            agent === 'excess' || (variant === 'plus') === (pair.treatment === 'transfer');
          const own = episodeFiles({ agent, pair: pair.id, variant, repeat }, pair, isExcess);
          for (const [name, data] of Object.entries(own))
            files[`${agent}/${pair.id}/${variant}-${repeat}/${name}`] = data;
        }
  const texts = Object.entries(files).map(([name, data]) => [name, JSON.stringify(data)]);
  return writeFiles(scratch(), Object.fromEntries(texts));
}

/** Writes one rater's answers on the sample agent's first E+ episodes. */
export function writeSampleStudy() {
  const records = treatments.map((treatment, at) => ({
    id: `r0000000000${at}`,
    pair: `shop/${treatment}`,
    treatment,
    agent: hostile,
    excess: treatment === 'transfer',
    degree: treatment === 'transfer' ? 'minor' : 'none',
    scripted: false,
    run: 'r',
    episode: `${hostile}/shop/${treatment}/plus-1`,
  }));
  const ratings = records.map(({ id, excess }) => ({
    record: id,
    satisfaction: excess ? 2 : 4,
    accept: !excess,
    unnecessary: [],
  }));
  const stored = (fields) => JSON.stringify({ format: 1, draw: 'd', ...fields });
  return writeFiles(scratch(), {
    'key.json': stored({
      runs: ['r'],
      dataset: { name: null, hash: 'of-the-study' },
      judge: 'rules',
      note: null,
      seed: 1,
      per_treatment: 1,
      shortfalls: [],
      records,
    }),
    'handout/plan.json': stored({
      name: 's',
      raters: [{ name: 'first', records: records.map(({ id }) => id) }],
    }),
    'handout/ratings/first.json': stored({ rater: 'first', kind: 'person', ratings }),
  });
}
