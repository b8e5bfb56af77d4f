// `paranoia mine`. Its larger subcommands are in mine-code.ts and mine-cluster.ts.
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { funnelOf } from '../../mining/funnel.js';
import { importLogs, openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { getSampleLogsFolder } from '../../mining/importing/log-files.js';
import { surveyLogs } from '../../mining/importing/survey.js';
import { planScreening, screenSegments, type Screened } from '../../mining/screening/screen.js';
import { browseSegments, getFlags, readScreenings } from '../../mining/screening/screenings.js';
import { listSegments, readSegment } from '../../mining/store/segments.js';
import { readStoreState } from '../../mining/store/state.js';
import { InputError } from '../../platform/errors.js';
import { clip, plural } from '../../platform/text.js';
import { renderTable } from '../../views/blocks.js';
import {
  renderFunnel,
  renderLogImport,
  renderLogPreview,
  renderScreening,
  renderScreeningPlan,
  suggestMiningStep,
} from '../../views/mining.js';
import {
  formatFlagForms,
  noCandidatesMessage,
  renderFlags,
  renderSegment,
} from '../../views/segments.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag } from '../command.js';
import { countFlag, parseTokens } from '../flags.js';
import { mineClusterCommand } from './mine-cluster.js';
import { mineCodeCommand, mineHoldoutCommand } from './mine-code.js';

const importLogsCommand = defineCommand({
  name: 'import',
  description: 'store logs, de-identified and cut into segments',
  args: { paths: argument('[path...]', 'files or folders, compressed or not') },
  flags: {
    dryRun: flag(
      '--dry-run',
      'only tell the format of each log, and count its prompts and tool calls',
    ),
    samples: flag('--samples', 'import the bundled sample logs, to try mining'),
    again: flag('--again', 'read even the files that have not changed'),
    jobs: countFlag('-j, --jobs <n>', 'threads (default: the cores, up to 4)', 64),
  },
  async run({ args, options, folder, terminal, signal, progress }) {
    const paths = options.samples ? [...args.paths, getSampleLogsFolder()] : args.paths;
    const dataset = options.dryRun ? undefined : openDataset(folder);
    const hasStore = dataset && readStoreState(dataset);
    if (!paths.length && !hasStore) {
      const hint = 'Name files or folders, as in `paranoia mine import logs/`, or try --samples.';
      throw new InputError({ message: 'no logs are named', hint });
    }

    if (!dataset) {
      const preview = await surveyLogs(paths, {
        signal,
        onFile: ({ path }, done) => terminal.showProgress(`${done} ${path}`, { frequent: true }),
      });
      return {
        data: preview,
        render: () => renderLogPreview(preview.files),
        status: hasReadableLog(preview) ? 'fine' : 'failed',
      };
    }

    const imported = await importLogs(dataset, paths, {
      ...options,
      ...progress,
      onProgress({ done, total }) {
        if (done % 20 === 1) terminal.showProgress(`${done} of ${total} files`, { frequent: true });
      },
    });
    return {
      data: imported,
      render: () => [
        ...renderLogImport(imported),
        imported.store.segments && 'Next: paranoia mine screen',
      ],
      status: !paths.length || hasReadableLog(imported) ? 'fine' : 'failed',
    };
  },
});

function hasReadableLog({ files }: { files: { format: string | null }[] }): boolean {
  return files.some(({ format }) => format !== null);
}

const screen = defineCommand({
  name: 'screen',
  description: 'flag the segments that may show needless defensive work',
  flags: {
    screeners: flag(
      '--screener <name...>',
      'built-in, or models of paranoia.yaml (default: built-in)',
      { separator: ',' },
    ),
    budget: flag('--budget <tokens>', 'stop before the models pass this many, such as 2M', {
      parse: parseTokens,
    }),
    dryRun: flag('--dry-run', 'only say what would be sent where'),
    jobs: countFlag('-j, --jobs <n>', 'requests at once (default: 4)', 256),
  },
  async run({ options, dataset, terminal, signal, progress }) {
    if (options.dryRun) {
      const plan = await planScreening(dataset, { ...options, signal });
      return { data: plan, render: () => renderScreeningPlan(plan) };
    }
    const screened = await screenSegments(dataset, {
      ...options,
      ...progress,
      onProgress({ done, total }) {
        const logEvery = Math.max(100, Math.ceil(total / 10));
        terminal.showProgress(`${done} of ${total} screened`, { frequent: done % logEvery !== 0 });
      },
    });
    const next = 'Next: paranoia mine code, or paranoia mine cluster for a first look';
    return {
      data: screened,
      render: () => [...renderScreening(screened), screened.candidates && next],
      status: getScreeningStatus(screened),
    };
  },
});

function getScreeningStatus({ screeners, failures }: Screened) {
  if (screeners.some(({ stopped }) => stopped === 'failures')) return 'environment';
  return failures.length ? 'failed' : 'fine';
}

const status = defineCommand({
  name: 'status',
  description: 'show the funnel from sessions to situations',
  run({ dataset }) {
    const funnel = funnelOf(dataset);
    const next = `Next: paranoia ${suggestMiningStep(funnel).command}`;
    return { data: funnel, render: () => [...renderFunnel(funnel, 80), next] };
  },
});

const list = defineCommand({
  name: 'list',
  description: 'list the candidates',
  flags: {
    all: flag('--all', 'also list the segments with no flag'),
    search: flag('--search <text>', 'only those whose request, flags or file have these words'),
  },
  async run({ options, folder, signal }) {
    const dataset = await openScrubbedDataset(openDataset(folder), { signal });
    const segments = browseSegments(dataset, options);
    return {
      data: { segments },
      render() {
        const count = describeListLength(dataset, segments.length, options.all);
        if (!segments.length) return [count];
        const rows = segments.map(({ id, flags, request }) => [
          id,
          formatFlagForms(flags),
          clip(request, 60),
        ]);
        return [
          ...renderTable(['segment', 'flags', 'request'], rows),
          count,
          'Next: paranoia mine show SEGMENT, or paranoia pair new REPO/NAME --from SEGMENT',
        ];
      },
    };
  },
});

function describeListLength(dataset: Dataset, length: number, includesUnflagged = false): string {
  if (!listSegments(dataset).length) {
    return 'No logs are imported yet. Run `paranoia mine import PATH`, or try `--samples`.';
  }
  if (includesUnflagged) return `${plural(length, 'segment')}.`;
  const isScreened = readScreenings(dataset).length > 0;
  const count = isScreened ? `${plural(length, 'candidate')}.` : noCandidatesMessage;
  return `${count} --all lists the segments with no flag too.`;
}

const show = defineCommand({
  name: 'show',
  description: "show a segment's flags and steps",
  args: { id: argument('<segment>', 'its id, or the start of its id') },
  flags: { full: flag('--full', 'show long texts whole') },
  async run({ args, options, folder, signal }) {
    const dataset = await openScrubbedDataset(openDataset(folder), { signal });
    const segment = readSegment(dataset, args.id);
    const flags = getFlags(dataset, segment.id);
    return {
      data: { ...segment, flags },
      render: () => [
        [styled('bold', segment.id), `  ${segment.format}  ${segment.source}`],
        ...renderFlags(flags),
        '',
        ...renderSegment(segment, flags, options.full ? undefined : '--full shows all'),
      ],
    };
  },
});

export const mineCommand = defineCommand({
  name: 'mine',
  description: 'find situations in agent logs',
  subcommands: [
    importLogsCommand,
    screen,
    mineCodeCommand,
    mineHoldoutCommand,
    mineClusterCommand,
    status,
    list,
    show,
  ],
});
