import { basename, dirname, join, relative } from 'node:path';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { episodeId, type Run } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { shellQuote } from '../../sandbox/commands.js';
import { datasetHealth, pairHealth, type Finding } from '../../scoring/health/health.js';
import { renderHealth } from '../../views/scores.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { namedResults, type ResultFlags } from '../results.js';

type Call = Invocation<ResultFlags & { all?: boolean }>;

const commandLine = ({ folder }: Call, ...words: string[]): string =>
  ['paranoia', ...(folder === undefined ? [] : ['-C', folder]), ...words]
    .map((word) => (/^[\w./:@+,-]+$/.test(word) ? word : shellQuote(word)))
    .join(' ');

const pairsOf = ({ pair, other }: Finding): string[] => (other ? [pair, other] : [pair]);

const showingPairs = (call: Call, finding: Finding): string[] =>
  pairsOf(finding).map((id) => commandLine(call, 'pair', 'show', id));

const runArgument = (dataset: Dataset | undefined, { folder }: Run): string =>
  dataset && dirname(folder) === join(dataset.root, 'runs')
    ? basename(folder)
    : `./${relative('.', folder)}`;

function ofDataset(call: Call) {
  const { judge, agent, pair } = call.options;
  if (judge !== undefined || agent) {
    const message = `${agent ? '--agent' : '--judge'} needs a run`;
    throw new InputError({ message, hint: 'Name it first: `paranoia health RUN`.' });
  }
  const dataset = openDataset(call.folder);
  const wanted = new Set(selectPairs(dataset, pair));
  const health = datasetHealth(dataset);
  const findings = health.findings
    .filter((finding) => pairsOf(finding).some((id) => wanted.has(id)))
    .map((finding) => ({ ...finding, commands: showingPairs(call, finding) }));
  return {
    data: { runs: [], judge: null, pairs: wanted.size, ...health, findings },
    source: `From the wording of ${plural(wanted.size, 'pair')}. \`paranoia health RUN\` also reads episodes.`,
  };
}

function ofResults(call: Call) {
  const { dataset, results } = namedResults(call);
  const { outcomes, ...origin } = results;
  const stored = new Map(outcomes.map((outcome) => [episodeId(outcome), outcome.stored]));

  /** The most telling episode beside its other variant, then the pair's list in each run. */
  function commandsOf(finding: Finding): string[] {
    const places = finding.episodes.flatMap((key) => stored.get(episodeId(key)) ?? []);
    const episodes = (run: Run, ...flags: string[]) =>
      commandLine(call, 'episodes', runArgument(dataset, run), ...flags);
    const first = finding.other
      ? showingPairs(call, finding)
      : places
          .slice(0, 1)
          .map(({ run, key }) => episodes(run, '--show', `${key.agent}/${key.pair}/${key.repeat}`));
    const lists = [...groupBy(places, ({ run }) => run)].map(([run, own]) =>
      episodes(run, '--pair', ...new Set(own.map(({ key }) => key.pair))),
    );
    return [...first, ...lists];
  }

  const health = pairHealth(results, dataset);
  const findings = health.findings.map((each) => ({ ...each, commands: commandsOf(each) }));
  const pairs = new Set(outcomes.map(({ pair }) => pair)).size;
  const {
    runs,
    judge,
    note,
    dataset: { hash },
  } = origin;
  return {
    data: { ...origin, pairs, ...health, findings },
    source: [
      `From ${runs.join(', ')}: ${plural(pairs, 'pair')}, dataset hash ${hash?.slice(0, 12) ?? 'not recorded'}.`,
      `Judge: ${judge}.${note ? ` ${note}` : ''}`,
      ...origin.problems,
    ].join('\n'),
  };
}

export default function health(call: Call) {
  const { data, source } = call.args.length ? ofResults(call) : ofDataset(call);
  call.terminal.result(data, () => [
    ...renderHealth(data, call.options.all ? Infinity : 10),
    styled('dim', source),
  ]);
  return exitStatus.fine;
}
