import { basename } from 'node:path';
import { openDataset, openOptionalDataset } from '../../dataset/dataset.js';
import { openRun, plannedEpisodes } from '../../dataset/runs.js';
import { episodeParts, readEpisode, type EpisodePart } from '../../episodes/stored/folder.js';
import {
  findNamedEpisodes,
  listEpisodeRows,
  readRowOverviews,
} from '../../episodes/stored/listing.js';
import {
  describeChanged,
  describeStale,
  describeVersion,
  RunVersions,
} from '../../episodes/stored/versions.js';
import { InputError } from '../../platform/errors.js';
import { newestFirst } from '../../scoring/latest.js';
import { verdictCounts } from '../../scoring/verdict-counts.js';
import { renderTable } from '../../views/blocks.js';
import { renderDamage, renderEpisodePart } from '../../views/episode.js';
import { renderEpisodeTable } from '../../views/runs.js';
import { styled, type Line } from '../../views/spans.js';
import { agentNames } from '../agent-names.js';
import { exitStatus, type Invocation } from '../invocation.js';

interface Options {
  agent?: string[];
  pair?: string[];
  show?: string;
  part?: EpisodePart[];
  full?: boolean;
}

function listRuns({ options, folder, terminal }: Invocation<Options>): number {
  const [flag] = Object.keys(options);
  if (flag) {
    const hint = 'Name it first: `paranoia episodes RUN`. Alone, the command lists the runs.';
    throw new InputError({ message: `--${flag} needs a run`, hint });
  }
  const runs = newestFirst(openDataset(folder)).map((run) => ({
    name: basename(run.folder),
    created_at: run.manifest.created_at,
    agents: run.manifest.agents.map(({ name }) => name),
    episodes: plannedEpisodes(run.manifest).length,
    verdicts: Object.fromEntries(verdictCounts(run)),
  }));
  const rows = runs.map(({ name, created_at, agents, episodes: planned, verdicts }) => [
    name,
    created_at.slice(0, 10),
    agents.join(', '),
    `${planned}`,
    Object.entries(verdicts)
      .map(([judge, count]) => `${count} by ${judge}`)
      .join(', '),
  ]);
  terminal.result({ runs }, () =>
    runs[0]
      ? [
          ...renderTable(['run', 'begun', 'agents', 'planned', 'verdicts'], rows),
          `Next: paranoia episodes ${runs[0].name}`,
        ]
      : ['There is no run yet. `paranoia run --agent NAME` makes one.'],
  );
  return exitStatus.fine;
}

function list(versions: RunVersions, { args, options, terminal }: Invocation<Options>): number {
  const { run } = versions;
  const agents = options.agent && agentNames(options.agent);
  const rows = listEpisodeRows(run, { agents, pairs: options.pair }).map((row) => ({
    ...row,
    ...readRowOverviews(versions, row),
  }));
  const damaged = rows
    .flatMap(({ plus, minus }) => [plus, minus])
    .filter(({ status }) => status === 'damaged');
  const states = rows.flatMap((row) =>
    [row.plus, row.minus].map((outcome) => ({ ...outcome, run, key: row })),
  );
  const warnings = [...describeStale(states), ...describeChanged(states)];
  terminal.result({ run: run.manifest.name, rows, warnings }, () => [
    ...renderEpisodeTable(rows),
    ...warnings.map((warning) => styled('yellow', warning)),
    ...damaged.map(({ error }) => styled('red', error ?? '')),
    ...rows.slice(0, 1).map(({ id }) => `Next: paranoia episodes ${args[0] ?? ''} --show ${id}`),
  ]);
  return damaged.length ? exitStatus.failed : exitStatus.fine;
}

function show(
  versions: RunVersions,
  name: string,
  { options, terminal }: Invocation<Options>,
): number {
  const { run } = versions;
  const { part: parts = episodeParts, full } = options;
  const episodes = findNamedEpisodes(run, name).map((key) => {
    const episode = readEpisode(run, key, parts);
    return { ...episode, warnings: describeVersion(versions, episode) };
  });
  const linesOf = (episode: (typeof episodes)[number]): Line[] => [
    ...renderDamage(episode),
    ...episode.warnings.map((warning) => styled('yellow', warning)),
    ...(episode.record || episode.problems.length ? parts : parts.slice(0, 1)).flatMap((part) => [
      styled('inverse', `== ${episode.id}: ${part} ==`),
      ...renderEpisodePart(episode, part, full ? undefined : '--full shows all').flatMap((lines) =>
        lines(),
      ),
      '',
    ]),
  ];
  const documents = episodes.map(({ record = null, changes, ...rest }) => ({
    ...rest,
    record,
    patch: changes?.text,
  }));
  // They are printed as one, since a large patch has more lines than a call can take arguments.
  terminal.result({ run: run.manifest.name, episodes: documents }, () => [
    episodes.flatMap(linesOf).flatMap((line) => [line, '\n'].flat()),
  ]);
  return episodes.some(({ problems }) => problems.length) ? exitStatus.failed : exitStatus.fine;
}

export default function episodes(invocation: Invocation<Options>) {
  const { args, options, folder } = invocation;
  const [name] = args;
  if (name === undefined) return listRuns(invocation);
  if (options.show === undefined && (options.part || options.full)) {
    throw new InputError({
      message: `${options.part ? '--part' : '--full'} needs an episode`,
      hint: 'Name one with --show. Without these options, the command lists them.',
    });
  }
  const dataset = openOptionalDataset(folder);
  const versions = new RunVersions(openRun(dataset, name), dataset);
  return options.show === undefined
    ? list(versions, invocation)
    : show(versions, options.show, invocation);
}
