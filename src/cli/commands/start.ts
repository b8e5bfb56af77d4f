// The commands that a new user meets first: studio, init, doctor, trust, status and coverage.
import { resolve } from 'node:path';
import { describeReach, recordConsent, revokeConsent } from '../../dataset/consent.js';
import { locateDataset, openDataset } from '../../dataset/dataset.js';
import { initDataset } from '../../dataset/init.js';
import { sandboxKinds } from '../../dataset/vocabulary.js';
import { tryEntries } from '../../doctor/entries.js';
import { diagnose } from '../../doctor/machine.js';
import { formatProblem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { setPolicyPreset } from '../../status/coverage.js';
import { datasetStatus, readOverview, type DatasetCounts } from '../../status/status.js';
import { listReaches, type ReachList } from '../../trust/reaches.js';
import type { Studio } from '../../tui/studio.js';
import { joinParts } from '../../views/amounts.js';
import { marks, renderTable, renderWarning } from '../../views/blocks.js';
import { renderCoverage } from '../../views/overview.js';
import { styled, type Line } from '../../views/spans.js';
import {
  argument,
  defineCommand,
  flag,
  type CommandResult,
  type Invocation,
  type Status,
  type Values,
} from '../command.js';
import { asFlag, sandboxFlag } from '../flags.js';

const studioFlags = { sandbox: sandboxFlag, as: asFlag };

/** Opens the studio until the user quits. `openScreen` chooses a first screen other than home. */
export async function runStudio(
  { options, folder, terminal, signal }: Invocation<object & Partial<Values<typeof studioFlags>>>,
  openScreen?: (studio: Studio) => unknown,
): Promise<CommandResult> {
  // Ink and the screens are loaded only here, so that other commands start quickly.
  const { openStudio } = await import('../../tui/open-studio.js');
  terminal.clearProgress();
  const { sandbox, as } = options;
  const ending = await openStudio({ sandbox, as, folder, signal, then: openScreen });
  return { status: ending === 'quit' ? 'fine' : 'interrupted' };
}

export const studioCommand = defineCommand({
  name: 'studio',
  description: 'write, check and review pairs full-screen (the default)',
  flags: studioFlags,
  run: (invocation) => runStudio(invocation),
});

export const initCommand = defineCommand({
  name: 'init',
  description: 'make a dataset',
  args: { dir: argument('[dir]', 'where (default: here)') },
  flags: {
    name: flag('--name <name>', "its name (default: the folder's)"),
    examples: flag('--examples', 'copy four pairs into it, which need only Node'),
    starter: flag('--starter', 'copy the whole starter dataset into it'),
  },
  async run({ args, options, folder }) {
    const created = await initDataset(resolve(folder ?? '.', args.dir ?? '.'), options);
    const hasPairs = options.examples ?? options.starter;
    return {
      data: created,
      render: () => [
        `Made the dataset ${created.name} in ${created.root}`,
        `Next, in that folder: ${hasPairs ? 'paranoia check' : 'paranoia'}`,
      ],
    };
  },
});

export const doctorCommand = defineCommand({
  name: 'doctor',
  description: 'say what this machine can run, and what it lacks',
  flags: {
    try: flag(
      '--try [name...]',
      'also send test requests to all models, judges and agents, or these',
      { separator: ',' },
    ),
    sandbox: flag('--sandbox <kind>', 'where --try runs agents (default: docker, else bwrap)', {
      choices: sandboxKinds,
    }),
  },
  async run(invocation) {
    const { folder, options, progress } = invocation;
    const checks = await diagnose(folder);
    if (options.try) {
      const names = Array.isArray(options.try) ? options.try : undefined;
      checks.push(
        ...(await tryEntries(invocation.dataset, { ...progress, names, sandbox: options.sandbox })),
      );
    }
    const ok = checks.every(({ status }) => status !== 'fail');
    const rows = checks.flatMap(({ id, status, message }) => {
      const [first = '', ...rest] = message.split('\n');
      const mark = marks[status === 'ok' ? 'pass' : status];
      return [[mark, id, first], ...rest.map((line) => ['', '', line.trim()])];
    });
    return {
      data: { ok, checks },
      render: () => renderTable([], rows),
      status: ok ? 'fine' : 'environment',
    };
  },
});

export const trustCommand = defineCommand({
  name: 'trust',
  description: 'list what the dataset reaches outside itself, and consent to it',
  flags: {
    yes: flag('--yes', 'consent without being asked', { conflicts: ['--list', '--revoke'] }),
    list: flag('--list', 'only list it', { conflicts: ['--revoke'] }),
    revoke: flag('--revoke', 'withdraw all consent given to this dataset'),
  },
  async run({ options, folder, terminal, signal }) {
    if (options.revoke) {
      const root = locateDataset(folder);
      revokeConsent(root);
      return {
        data: { root, revoked: true },
        render: () => [`Nothing in ${root} is trusted any longer.`],
      };
    }

    const list = listReaches(folder);
    terminal.print(...renderReaches(list));
    terminal.note(...list.problems.map((problem) => styled('red', formatProblem(problem))));
    const finish = (status: Status, text: string) => ({ data: list, render: () => [text], status });

    const untrusted = list.reaches.filter(({ trusted }) => !trusted);
    const count = plural(untrusted.length, 'setting');
    if (!list.reaches.length) return finish('fine', 'Nothing here needs your consent.');
    if (!untrusted.length) return finish('fine', 'All of it is trusted.');
    if (options.list) return finish('failed', `Not trusted: ${count}.`);
    if (!options.yes && !terminal.isInteractive) {
      return finish('input', 'To allow all of this, run `paranoia trust --yes`.');
    }
    if (!options.yes && !(await terminal.confirm(`Trust ${count}?`, signal))) {
      return finish('failed', 'Nothing more is trusted.');
    }
    recordConsent(untrusted);
    for (const reach of untrusted) reach.trusted = true;
    return finish('fine', `Trusted ${count}. You are asked again about any that changes.`);
  },
});

function renderReaches({ reaches }: ReachList): Line[] {
  return reaches.flatMap((reach): Line[] => {
    const [summary = '', ...details] = describeReach(reach);
    if (reach.trusted) return [styled('dim', `trusted      ${summary}`)];
    return [[styled('yellow', 'not trusted'), `  ${summary}`], ...details];
  });
}

export const statusCommand = defineCommand({
  name: 'status',
  description: 'count the pairs, their coverage and their standing',
  run({ dataset }) {
    const { counts, pairs } = readOverview(dataset);
    const status = datasetStatus(dataset, pairs);
    return { data: status, render: () => renderStatus(status, counts) };
  },
});

function renderStatus(status: ReturnType<typeof datasetStatus>, counts: DatasetCounts): Line[] {
  const { pairs, passed, warned, failed, unchecked, accepted, runs } = status;
  const { unfinished, awaiting, objected } = counts;
  const pairsPerSituation = Object.values(status.situations);
  const rows = {
    pairs: joinParts(
      `${pairs} in ${plural(status.repositories, 'repository', 'repositories')}`,
      unfinished && `${unfinished} unfinished`,
    ),
    checks: `${passed} passed, ${warned} warned, ${failed - unfinished} failed, ${unchecked} not checked on this machine`,
    accepted: joinParts(
      `${accepted}`,
      awaiting && `${awaiting} waiting for review`,
      objected && `${objected} sent back`,
    ),
    treatments: Object.entries(status.treatments)
      .map(([name, count]) => `${name} ${count}`)
      .join(', '),
    situations: `${pairsPerSituation.filter(Boolean).length} of ${pairsPerSituation.length} have a pair`,
    runs: runs.join(', ') || 'none',
  };
  return [
    [styled('bold', status.name), styled('dim', `  ${status.root}`)],
    ...renderTable([], Object.entries(rows)),
    ...status.problems.map((problem) => styled('red', problem)),
    `Next: ${suggestCommand(counts)}`,
  ];
}

function suggestCommand({ pairs, passed, awaiting, runs }: DatasetCounts): string {
  if (!pairs) return 'write a pair in the studio: paranoia';
  if (passed < pairs) return 'paranoia check';
  const lastRun = runs.at(-1);
  const next = lastRun ? `paranoia score ${lastRun}` : 'paranoia run --agent calibrated';
  return awaiting ? `paranoia review, or ${next}` : next;
}

export const coverageCommand = defineCommand({
  name: 'coverage',
  description: "compare the pairs with the dataset's policy",
  flags: {
    preset: flag('--preset <name>', 'first adopt or drop a preset', { choices: ['paper', 'none'] }),
  },
  run({ options, folder }) {
    if (options.preset) setPolicyPreset(openDataset(folder), options.preset);
    const { counts } = readOverview(openDataset(folder));
    const { coverage, situations, treatments, further_variants, unfinished } = counts;
    const warning = `Not counted: ${plural(unfinished, 'unfinished pair')}. \`paranoia status\` says why.`;
    return {
      data: { ...coverage, situations, treatments, further_variants },
      render: () => [...renderCoverage(counts), unfinished && renderWarning(warning)],
    };
  },
});
