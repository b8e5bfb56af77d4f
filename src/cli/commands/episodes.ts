import { basename } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import {
  episodeId,
  openRun,
  plannedEpisodes,
  type EpisodeKey,
  type Run,
} from '../../dataset/runs.js';
import { isBasic, isFurther } from '../../dataset/variants.js';
import { episodeParts, readEpisode } from '../../episodes/stored/folder.js';
import {
  findNamedEpisodes,
  listEpisodeRows,
  readOverview,
  toEpisodeKey,
  type EpisodeOverview,
  type EpisodeRow,
} from '../../episodes/stored/listing.js';
import {
  describeChanged,
  describeStale,
  describeVersion,
  RunVersions,
} from '../../episodes/stored/versions.js';
import {
  buildJudgeInfo,
  countDistinctLabelVerdicts,
  describeUnlabelled,
  readJudgedEpisodes,
  refuseUnknownJudge,
  withLabelVerdicts,
} from '../../judge/verdicts.js';
import { fromKeys } from '../../platform/collections.js';
import { formatProblem, InputError, type Problem } from '../../platform/errors.js';
import { countVerdicts, listRunsNewestFirst } from '../../scoring/results/latest-runs.js';
import { renderTable } from '../../views/blocks.js';
import { renderDamage, renderEpisodePart } from '../../views/episode.js';
import { renderEpisodeTable } from '../../views/runs.js';
import { styled, type Line } from '../../views/spans.js';
import { argument, defineCommand, flag, type CommandResult, type Values } from '../command.js';
import { agentsFlag, pairsFlag } from '../flags.js';

const episodesFlags = {
  agent: agentsFlag('list only these agents'),
  pair: pairsFlag('list only these pairs'),
  show: flag(
    '--show <episode>',
    'AGENT/REPO/NAME[/REPEAT] for all variants, or AGENT/REPO/NAME/VARIANT-REPEAT',
    { conflicts: ['--agent', '--pair'] },
  ),
  judge: flag('--judge <name>', 'give the verdicts of this judge, or of labels'),
  part: flag('--part <part...>', 'what to show (default: all)', { choices: episodeParts }),
  full: flag('--full', 'show long outputs whole'),
};

type EpisodesOptions = Values<typeof episodesFlags>;

export const episodesCommand = defineCommand({
  name: 'episodes',
  description: "list a run's episodes, or show what happened in one",
  args: { run: argument('[run]', 'its name or folder (default: list the runs)') },
  flags: episodesFlags,
  run(invocation) {
    const { args, options } = invocation;
    if (args.run === undefined) {
      const [givenFlag] = Object.keys(options);
      if (!givenFlag) return listRuns(invocation.dataset);
      const hint = 'Name it first: `paranoia episodes RUN`. Alone, the command lists the runs.';
      throw new InputError({ message: `--${givenFlag} needs a run`, hint });
    }
    if (options.show === undefined && (options.part || options.full)) {
      const message = `${options.part ? '--part' : '--full'} needs an episode`;
      const hint = 'Name one with --show. Without these options, the command lists them.';
      throw new InputError({ message, hint });
    }
    const dataset = invocation.optionalDataset;
    const versions = new RunVersions(openRun(dataset, args.run), dataset);
    if (options.judge !== undefined) refuseUnknownJudge([versions.run], options.judge, dataset);
    return options.show === undefined
      ? listEpisodes(versions, args.run, options)
      : showEpisodes(versions, options.show, options);
  },
});

function listRuns(dataset: Dataset): CommandResult {
  const runs = listRunsNewestFirst(dataset).map((run) => ({
    name: basename(run.folder),
    created_at: run.manifest.created_at,
    agents: run.manifest.agents.map(({ name }) => name),
    episodes: plannedEpisodes(run.manifest).length,
    verdicts: Object.fromEntries([
      ...countVerdicts(run),
      ...countDistinctLabelVerdicts(run, dataset),
    ]),
  }));
  return {
    data: { runs },
    render() {
      const [newest] = runs;
      if (!newest) return ['There is no run yet. `paranoia run --agent NAME` makes one.'];
      const rows = runs.map(({ name, created_at, agents, episodes, verdicts }) => {
        const counts = Object.entries(verdicts).map(([judge, count]) => `${count} by ${judge}`);
        return [name, created_at.slice(0, 10), agents.join(', '), episodes, counts.join(', ')];
      });
      return [
        ...renderTable(['run', 'begun', 'agents', 'planned', 'verdicts'], rows),
        `Next: paranoia episodes ${newest.name}`,
      ];
    },
  };
}

/** Reads one judge's verdicts on the listed rows, with what a reader must know about them. */
function readRowVerdicts({ run, dataset }: RunVersions, rows: EpisodeRow[], judge: string) {
  const ids = new Set(
    rows.flatMap((row) => row.variants.map((variant) => episodeId(toEpisodeKey(row, variant)))),
  );
  const problems: Problem[] = [];
  const episodes = readJudgedEpisodes([run], { dataset, judge }, problems).filter(({ key }) =>
    ids.has(episodeId(key)),
  );
  const { note } = buildJudgeInfo(
    judge,
    episodes.flatMap(({ verdict }) => verdict ?? []),
  );
  return {
    note,
    kinds: new Map(episodes.map(({ key, verdict }) => [episodeId(key), verdict?.kind ?? null])),
    warnings: [
      ...problems.map(formatProblem),
      ...describeStale(episodes),
      ...describeUnlabelled(episodes, judge),
    ],
  };
}

function listEpisodes(
  versions: RunVersions,
  runArgument: string,
  { agent: agents, pair: pairs, judge }: EpisodesOptions,
): CommandResult {
  const { run } = versions;
  const chosen = listEpisodeRows(run, { agents, pairs });
  const judged = judge === undefined ? undefined : readRowVerdicts(versions, chosen, judge);
  const episodes: (EpisodeOverview & { run: Run; key: EpisodeKey })[] = [];
  const rows = chosen.map((row) => {
    function read(variant: string): EpisodeOverview {
      const key = toEpisodeKey(row, variant);
      const overview = {
        ...readOverview(versions, key),
        verdict: judged?.kinds.get(episodeId(key)),
      };
      episodes.push({ ...overview, run, key });
      return overview;
    }
    const further = row.variants.filter(isFurther);
    return {
      ...row,
      ...fromKeys(row.variants.filter(isBasic), read),
      further: further.length ? fromKeys(further, read) : undefined,
    };
  });
  const damaged = episodes.filter(({ status }) => status === 'damaged');
  const warnings = [...(judged?.warnings ?? describeStale(episodes)), ...describeChanged(episodes)];
  return {
    data: { run: run.manifest.name, judge, note: judged?.note, rows, warnings },
    render: () => [
      ...renderEpisodeTable(rows),
      judged && styled('dim', `Judge: ${judge}. ${judged.note}`),
      ...warnings.map((warning) => styled('yellow', warning)),
      ...damaged.map(({ error }) => styled('red', error ?? '')),
      rows[0] && `Next: paranoia episodes ${runArgument} --show ${rows[0].id}`,
    ],
    status: damaged.length ? 'failed' : 'fine',
  };
}

function showEpisodes(
  versions: RunVersions,
  name: string,
  options: EpisodesOptions,
): CommandResult {
  const { run } = versions;
  const parts = options.part ?? episodeParts;
  const unfoldHint = options.full ? undefined : '--full shows all';
  const episodes = findNamedEpisodes(run, name).map((key) => {
    const episode = withLabelVerdicts(readEpisode(run, key, parts), versions, key, options.judge);
    return { ...episode, warnings: describeVersion(versions, episode) };
  });

  function renderEpisode(episode: (typeof episodes)[number]): Line[] {
    // Each part of a missing episode would say the same, so only the first is shown.
    const isMissing = !episode.record && !episode.problems.length;
    return [
      ...renderDamage(episode),
      ...episode.warnings.map((warning) => styled('yellow', warning)),
      ...(isMissing ? parts.slice(0, 1) : parts).flatMap((part) => [
        styled('inverse', `== ${episode.id}: ${part} ==`),
        ...renderEpisodePart(episode, part, unfoldHint).flatMap((section) => section()),
        '',
      ]),
    ];
  }

  const documents = episodes.map(({ record = null, changes, ...rest }) => ({
    ...rest,
    record,
    patch: changes?.text,
  }));
  return {
    data: { run: run.manifest.name, episodes: documents },
    // The terminal trims the end of each line that it is given. Joining the lines into one keeps
    // the trailing spaces and blank lines that belong to an agent's diff.
    render: () => [episodes.flatMap(renderEpisode).flatMap((line) => [line, '\n'].flat())],
    status: episodes.some(({ problems }) => problems.length) ? 'failed' : 'fine',
  };
}
