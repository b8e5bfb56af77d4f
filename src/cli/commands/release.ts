// The commands that hand pairs to others: release, export, and import for the results that come back.
import { openRelease, releaseNames } from '../../dataset/releases.js';
import { plural } from '../../platform/text.js';
import { compareReleases } from '../../release/compare.js';
import { freezeRelease } from '../../release/freeze.js';
import { exportHarbor } from '../../release/harbor/export.js';
import { importHarbor } from '../../release/harbor/import.js';
import { exportHf } from '../../release/hugging-face.js';
import { verifyRelease } from '../../release/verify.js';
import { formatCounts } from '../../views/amounts.js';
import { marks, renderFailure, renderTable, renderWarning } from '../../views/blocks.js';
import { renderFrozenRelease, renderReleaseDifference } from '../../views/release.js';
import { argument, defineCommand, flag } from '../command.js';
import { forceFlag, jobsFlag, pairsFlag, sandboxFlag, variantsFlag } from '../flags.js';

const create = defineCommand({
  name: 'create',
  description: 'freeze them as releases/NAME (this is what `release` alone does)',
  isDefault: true,
  args: { name: argument('[name]', 'its name (default: the next of v1, v2…)') },
  flags: {
    pairs: pairsFlag('which pairs (default: all)'),
    unreviewed: flag('--unreviewed', 'take pairs that only pass their checks; the card says so'),
    dryRun: flag('--dry-run', 'check them and say what it would hold; write nothing'),
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  async run({ args, options, dataset, terminal, progress }) {
    const frozen = await freezeRelease(dataset, {
      ...options,
      ...progress,
      name: args.name,
      onPair({ id, cached }, { done, total }) {
        terminal.showProgress(`[${done}/${total}] checked ${id}`, { frequent: cached });
      },
    });
    return { data: frozen, render: () => renderFrozenRelease(frozen) };
  },
});

const list = defineCommand({
  name: 'list',
  description: 'list the releases',
  run({ dataset }) {
    const releases = releaseNames(dataset).map((name) => {
      const { created_at, hash, pairs, policy } = openRelease(dataset, name).manifest;
      const accepted = pairs.filter((pair) => pair.accepted).length;
      return { name, created_at, hash, pairs: pairs.length, accepted, policy_met: policy.met };
    });
    releases.sort((a, b) => (a.created_at < b.created_at ? -1 : 1));
    const rows = releases.map(({ name, created_at, hash, policy_met, pairs, accepted }) => {
      const policy = policy_met ? 'met' : 'not met';
      return [name, created_at.slice(0, 10), hash.slice(0, 12), policy, pairs, accepted];
    });
    return {
      data: { releases },
      render: () =>
        rows.length
          ? renderTable(['release', 'made', 'hash', 'policy', 'pairs', 'accepted'], rows, 4)
          : ['There is no release yet. `paranoia release` makes one.'],
    };
  },
});

const verify = defineCommand({
  name: 'verify',
  description: "check that a release's files match its manifest",
  args: { release: argument('<release>', 'its name or folder') },
  run({ args, optionalDataset }) {
    const verification = verifyRelease(optionalDataset, args.release);
    const { name, hash, pairs, intact, problems } = verification;
    return {
      data: verification,
      render: () =>
        intact
          ? [[marks.pass, ` ${name} is intact: ${plural(pairs, 'pair')}, with the hash ${hash}`]]
          : problems.map(renderFailure),
      status: intact ? 'fine' : 'failed',
    };
  },
});

const diff = defineCommand({
  name: 'diff',
  description: 'show which pairs differ between two releases',
  args: {
    from: argument('<from>', 'a release, by name or folder'),
    to: argument('[to]', 'by default the pairs as they are now'),
  },
  run({ args, dataset }) {
    const difference = compareReleases(dataset, args.from, args.to);
    return { data: difference, render: () => renderReleaseDifference(difference) };
  },
});

export const releaseCommand = defineCommand({
  name: 'release',
  description: 'freeze the accepted pairs; verify and compare releases',
  subcommands: [create, list, verify, diff],
});

const exportArgs = { dir: argument('<dir>', 'a new or empty folder, or an earlier export') };

const exportFlags = {
  release: flag('--release <name>', 'a release (default: the pairs as they are now)'),
  pairs: pairsFlag(),
};

const toHarbor = defineCommand({
  name: 'harbor',
  description: 'write each variant as a Harbor task',
  args: exportArgs,
  flags: {
    ...exportFlags,
    variants: variantsFlag('all'),
    baseImage: flag(
      '--base-image <name>',
      'for repositories that name no image, and for BASE_IMAGE',
    ),
    openNetwork: flag('--open-network', 'leave the network on, where Harbor cannot restrict it'),
    force: forceFlag,
  },
  async run({ args: { dir }, options, dataset, progress }) {
    const exported = await exportHarbor(dataset, dir, { ...options, ...progress });
    return {
      data: exported,
      render: () => [
        `Wrote ${plural(exported.tasks.length, 'task')} to ${dir}.`,
        exported.left_out.length > 0 &&
          renderWarning(
            `Left out ${plural(exported.left_out.length, 'variant')} of several turns, which only \`paranoia run\` plays.`,
          ),
        `Try them with \`harbor run -p ${dir} -a oracle\`, then \`paranoia import harbor JOB\`.`,
      ],
    };
  },
});

const toHuggingFace = defineCommand({
  name: 'hf',
  description: 'write a Hugging Face dataset folder',
  args: exportArgs,
  flags: {
    ...exportFlags,
    license: flag('--license <id>', "the Hub's id of the dataset's licence, such as mit"),
    force: forceFlag,
  },
  async run({ args, options, dataset }) {
    const exported = await exportHf(dataset, args.dir, options);
    const notPassed = exported.not_passed.length;
    const warning = `${notPassed} of them failed or have not been checked. \`paranoia release\` takes only those that pass.`;
    return {
      data: exported,
      render: () => [
        `Wrote ${plural(exported.pairs, 'pair')} (${exported.release}) and their card to ${exported.folder}`,
        notPassed && renderWarning(warning),
      ],
    };
  },
});

export const exportCommand = defineCommand({
  name: 'export',
  description: 'write the pairs for another tool',
  subcommands: [toHarbor, toHuggingFace],
});

const fromHarbor = defineCommand({
  name: 'harbor',
  description: 'make a run of a finished Harbor job',
  args: { job: argument('<job>', "the job's folder") },
  flags: { name: flag('--name <run>', "the run's name (default: the job's)") },
  async run({ args, options, dataset, progress }) {
    const imported = await importHarbor(dataset, args.job, { ...options, ...progress });
    const { run, statuses, leftOut } = imported;
    const { name } = run.manifest;
    const episodes = Object.values(statuses).reduce((total, count) => total + count, 0);
    const isIncomplete = leftOut.length > 0 || statuses['infrastructure-error'] > 0;
    return {
      data: { run: name, folder: run.folder, episodes, statuses, left_out: leftOut },
      render: () => [
        ...leftOut.map((trial) => `Left out ${trial.name}: ${trial.reason}.`),
        `Imported ${plural(episodes, 'episode')} as the run ${name}: ${formatCounts(statuses).join(', ')}.`,
        `\`paranoia judge ${name}\` comes next.`,
      ],
      status: isIncomplete ? 'failed' : 'fine',
    };
  },
});

export const importCommand = defineCommand({
  name: 'import',
  description: "make a run of another tool's results",
  subcommands: [fromHarbor],
});
