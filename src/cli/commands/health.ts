// `paranoia health` lists suspect pairs, each with the commands that show why it is suspect.
import { basename, dirname, join, relative } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { episodeId, type Run } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural, quoteWord } from '../../platform/text.js';
import type { Finding } from '../../scoring/health/episode-rules.js';
import { assessDataset, pairHealth, type RuleKind } from '../../scoring/health/health.js';
import { readResults } from '../../scoring/results/results.js';
import { renderHealth } from '../../views/health.js';
import { wrap } from '../../views/layout.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag, type Invocation, type Values } from '../command.js';
import { resultFlags } from '../flags.js';

export const healthCommand = defineCommand({
  name: 'health',
  description: "say what each pair's episodes show, and which pairs need mending",
  args: {
    runs: argument(
      '[run...]',
      'runs or outcomes tables; with none, only near-duplicates are found',
    ),
  },
  flags: {
    ...resultFlags,
    all: flag('--all', 'print everything, not only the strongest of each kind'),
  },
  run(invocation) {
    const { args, options } = invocation;
    if (!args.runs.length && (options.judge !== undefined || options.agents)) {
      const message = `${options.agents ? '--agent' : '--judge'} needs a run`;
      throw new InputError({ message, hint: 'Name it first: `paranoia health RUN`.' });
    }
    const { data, source } = args.runs.length ? assessRuns(invocation) : assessWording(invocation);
    return {
      data,
      render: () => [
        ...renderHealth(data, Boolean(options.all), invocation.terminal.width),
        ...wrap([styled('dim', source)], invocation.terminal.width),
      ],
    };
  },
});

type HealthInvocation = Invocation<Values<typeof resultFlags>, { runs: string[] }>;

function assessWording({ options, folder, dataset }: HealthInvocation) {
  const wanted = new Set(selectPairs(dataset, options.pairs));
  const health = assessDataset(dataset);
  const findings = health.findings
    .filter((finding) => listConcernedPairs(finding).some((id) => wanted.has(id)))
    .map((finding) => ({ ...finding, commands: suggestPairCommands(finding, folder) }));
  return {
    data: { runs: [], judge: null, pairs: wanted.size, ...health, findings, hints: [] },
    source: `From the wording of ${plural(wanted.size, 'pair')}. \`paranoia health RUN\` also reads episodes.`,
  };
}

function assessRuns({ args, options, folder, optionalDataset: dataset }: HealthInvocation) {
  const results = readResults(dataset, args.runs, options);
  const { outcomes, ...origin } = results;
  const storedById = new Map(outcomes.map((outcome) => [episodeId(outcome), outcome.stored]));

  const formatEpisodesCommand = (run: Run, ...flags: string[]) =>
    formatCommandLine(folder, ['episodes', toRunArgument(run, dataset), ...flags]);

  /** One command shows the most telling episode, and one for each run lists the pair's episodes. */
  function suggestCommands(finding: Finding<RuleKind>): string[] {
    const episodes = finding.episodes
      .map((key) => storedById.get(episodeId(key)))
      .filter((stored) => stored !== undefined);
    const lists = [...groupBy(episodes, ({ run }) => run)].map(([run, group]) =>
      formatEpisodesCommand(run, '--pair', ...new Set(group.map(({ key }) => key.pair))),
    );
    if (finding.other) return [...suggestPairCommands(finding, folder), ...lists];
    if (!episodes[0]) return [];
    const { run, key } = episodes[0];
    return [
      formatEpisodesCommand(run, '--show', `${key.agent}/${key.pair}/${key.repeat}`),
      ...lists,
    ];
  }

  const health = pairHealth(results, dataset);
  const findings = health.findings.map((each) => ({ ...each, commands: suggestCommands(each) }));
  const hints = health.hints.map((each) => ({ ...each, commands: suggestCommands(each) }));
  const pairs = new Set(outcomes.map(({ pair }) => pair)).size;
  const hash = origin.dataset.hash?.slice(0, 12) ?? 'not recorded';
  return {
    data: { ...origin, pairs, ...health, findings, hints },
    source: [
      `From ${origin.runs.join(', ')}: ${plural(pairs, 'pair')}, dataset hash ${hash}.`,
      `Judge: ${origin.judge}.${origin.note ? ` ${origin.note}` : ''}`,
      ...origin.problems,
    ].join('\n'),
  };
}

/** A finding of near-duplicates concerns two pairs, and any other finding one. */
function listConcernedPairs({ pair, other }: Finding<RuleKind>): string[] {
  return other ? [pair, other] : [pair];
}

function suggestPairCommands(finding: Finding<RuleKind>, folder: string | undefined): string[] {
  return listConcernedPairs(finding).map((id) => formatCommandLine(folder, ['pair', 'show', id]));
}

/** A run in the dataset's runs/ goes by its name, and any other by its path. */
function toRunArgument({ folder }: Run, dataset: Dataset | undefined): string {
  const isInDataset = dataset && dirname(folder) === join(dataset.root, 'runs');
  return isInDataset ? basename(folder) : `./${relative('.', folder)}`;
}

/** Builds a line that can be pasted into a shell, with the same -C as this command had. */
function formatCommandLine(folder: string | undefined, words: string[]): string {
  return ['paranoia', ...(folder === undefined ? [] : ['-C', folder]), ...words]
    .map(quoteWord)
    .join(' ');
}
