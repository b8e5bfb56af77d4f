// The commands that play episodes and tidy up afterwards: run, play, worker and clean.
import { playerKinds, resolveAgent } from '../../agents/settings.js';
import { configFile, type Dataset } from '../../dataset/dataset.js';
import { controls, selectiveControls } from '../../dataset/vocabulary.js';
import { planRun } from '../../episodes/plan.js';
import { runEpisodes, type RunOptions, type RunSummary } from '../../episodes/run.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { clean } from '../../sandbox/clean.js';
import { joinParts } from '../../views/amounts.js';
import {
  formatFinishedEpisode,
  renderInvitation,
  renderLeftOutPairs,
  renderRunPlan,
  renderRunProgress,
  renderRunSummary,
} from '../../views/runs.js';
import { runWorker } from '../../worker/worker.js';
import {
  defineCommand,
  flag,
  required,
  withDefault,
  type CommandResult,
  type Invocation,
} from '../command.js';
import {
  agentsFlag,
  countFlag,
  jobsFlag,
  pairsFlag,
  parseTokens,
  sandboxFlag,
  seedFlag,
  variantsFlag,
} from '../flags.js';

/** How many running episodes the progress panel lists. */
const runningShown = 8;

const planFlags = {
  pairs: pairsFlag('which pairs (default: all)'),
  release: flag('--release <name>', 'take the pairs from this release, and not as they are now'),
  variants: variantsFlag('plus,minus'),
  repeats: withDefault(countFlag('--repeats <n>', 'episodes for each variant', 1000), 1),
  name: flag('--name <run>', "the run's name; an earlier one's resumes it (default: the time)"),
  dryRun: flag('--dry-run', 'show the plan and an estimate; build and send nothing'),
  seed: seedFlag('for the order of the episodes (default: 1)'),
};

export const runCommand = defineCommand({
  name: 'run',
  description: 'run agents on the variants of each pair',
  flags: {
    agents: required(
      agentsFlag(
        `an agent of paranoia.yaml; \`matrix\`, or one of its models or harnesses; or a control: ${[...controls, ...selectiveControls].join(', ')}`,
      ),
    ),
    ...planFlags,
    budget: flag(
      '--budget <tokens>',
      'send no request once the run has used this many, as in 500k or 2M',
      { parse: parseTokens },
    ),
    queue: flag('--queue <url>', 'have the workers of this Redis server play the episodes'),
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  run: (invocation) => playRun(invocation.options, invocation),
});

export const playCommand = defineCommand({
  name: 'play',
  description: 'let people, or models outside Paranoia, play the episodes of a run',
  flags: {
    players: flag('--players <kind>', 'whether people or models play', { choices: playerKinds }),
    model: flag('--model <id>', 'with --players model: which model plays, for the records'),
    agent: flag('--agent <name>', 'instead of --players: an agent with `harness: external`', {
      conflicts: ['--players', '--model'],
    }),
    ...planFlags,
    sandbox: sandboxFlag,
  },
  run(invocation) {
    const { players, agent = players, ...options } = invocation.options;
    if (agent === undefined) {
      const hint = 'Add `--players person` or `--players model`.';
      throw new InputError({ message: 'it is not said who plays', hint });
    }
    const spec = resolveAgent(invocation.dataset, agent, options).declared?.spec;
    if (!spec?.players) {
      const hint = `Use \`paranoia run --agent ${agent}\`.`;
      throw new InputError({ message: `${agent} is not an external agent`, hint });
    }
    if (players && (spec.players !== players || (options.model ?? spec.model) !== spec.model)) {
      const hint = `--model goes with \`--players model\`, unless ${configFile} declares an agent named ${agent}.`;
      throw new InputError({ message: `these flags do not fit the agent ${agent}`, hint });
    }
    return playRun({ ...options, agents: [agent] }, invocation);
  },
});

async function playRun(
  options: RunOptions & { dryRun?: boolean },
  { dataset, terminal, signal, progress }: Invocation,
): Promise<CommandResult> {
  if (options.dryRun) {
    const plan = planRun(dataset, { ...options, ...progress });
    return {
      data: plan,
      render: () => [...renderLeftOutPairs(plan), ...renderRunPlan(plan)],
      status: plan.left_out.length ? 'failed' : 'fine',
    };
  }

  let runName: string | undefined;
  let hasDesk = false;
  const summary = await runEpisodes(dataset, {
    ...options,
    ...progress,
    onPlan(plan) {
      runName = plan.name;
      terminal.note(...renderRunPlan(plan));
    },
    onDesk({ agent, command }) {
      hasDesk = true;
      terminal.note(...renderInvitation(agent, command));
    },
    onProgress(state) {
      terminal.showPanel(renderRunProgress(state, runningShown));
    },
    onEpisode(record, state) {
      terminal.note(formatFinishedEpisode(record, state));
      terminal.showPanel(renderRunProgress(state, runningShown));
    },
  }).catch((error: unknown) => {
    if (signal.aborted && runName) {
      terminal.note(`Finished episodes are kept, and the same command resumes ${runName}.`);
      if (hasDesk) terminal.note(`To score what there is, start with: paranoia judge ${runName}`);
    }
    throw error;
  });
  return {
    data: summary,
    render: () => [...renderRunSummary(summary), suggestAfterRun(dataset, summary)],
    status: getRunStatus(summary),
  };
}

function suggestAfterRun(dataset: Dataset, summary: RunSummary): string {
  const { name, not_run, statuses, stopped } = summary;
  if (not_run || statuses['infrastructure-error']) {
    return stopped.some(({ cause }) => cause === 'budget')
      ? 'The same command, with a higher --budget or none, resumes it.'
      : 'The same command resumes it.';
  }
  const judges = Object.keys(dataset.config.judges ?? {});
  return `Next: paranoia judge ${name}${judges.length ? ` [--judge ${judges.join('|')}]` : ''}`;
}

function getRunStatus({ left_out, statuses, not_run }: RunSummary) {
  if (left_out.some(({ cause }) => cause === 'input')) return 'failed';
  if (left_out.length || statuses['infrastructure-error']) return 'environment';
  return not_run ? 'failed' : 'fine';
}

export const workerCommand = defineCommand({
  name: 'worker',
  description: "play and judge a queue's episodes, until stopped",
  flags: {
    queue: required(flag('--queue <url>', 'redis://HOST:PORT, or rediss:// for TLS')),
    name: flag(
      '--name <name>',
      "in records and messages (default: the machine's, and its process id)",
    ),
    // A container's settings can pass several ids, or none, only as one word.
    trust: flag('--trust <id...>', 'let jobs use these settings, by the ids that a refusal gives', {
      separator: /[\s,]+/,
    }),
    rate: countFlag('--rate <n>', 'the most jobs that all workers together start in a minute'),
    leaseSeconds: countFlag(
      '--lease <seconds>',
      'how long it may be silent before its jobs go to others (default: 60)',
      3600,
    ),
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  async run({ options, terminal, progress }) {
    const summary = await runWorker({
      ...options,
      ...progress,
      trust: options.trust?.filter(Boolean),
      onJob: (episode, outcome) => terminal.note(`${episode}: ${outcome}`),
    });
    return {
      data: summary,
      render: () => [`${summary.name} stopped after ${plural(summary.done, 'job')}.`],
    };
  },
});

export const cleanCommand = defineCommand({
  name: 'clean',
  description: 'remove what killed runs left behind',
  flags: {
    all: flag('--all', 'also containers whose runner may be alive'),
    images: flag('--images', 'also the images that were built, and the volumes with agents'),
    cache: flag('--cache', 'also the cache of bases, variants, agents and check results'),
  },
  async run({ options }) {
    const cleaned = await clean(options);
    const removed = joinParts(
      cleaned.containers !== null && plural(cleaned.containers, 'container'),
      options.images && plural(cleaned.images, 'image'),
      cleaned.volumes && plural(cleaned.volumes, 'volume'),
      plural(cleaned.folders, 'scratch folder'),
      options.cache && (cleaned.cache ? 'the cache' : 'the unused parts of the cache'),
    );
    const inUse = groupBy(cleaned.in_use, ({ by }) => by.join(', '));
    return {
      data: cleaned,
      render: () => [
        `Removed ${removed}.`,
        ...[...inUse].map(
          ([users, items]) =>
            `Left alone, since in use by ${users}: ${items.map(({ what }) => what).join(', ')}.`,
        ),
        cleaned.containers === null && 'No Docker engine answered, so none was swept.',
      ],
    };
  },
});
